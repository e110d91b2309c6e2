package dev.shardleaf;

/**
 * A snapshot or a transaction cannot answer, because rows that it needs could not be kept. No current row is lost.
 * Close it and open a new one. There are two causes.
 *
 * <p><b>Old versions ran out of memory.</b> They exceeded {@link Store.Builder#oldVersionShare}, or the store had no
 * room for them. Every later read throws this, and so does a transaction's commit. The failure is logged, and counted
 * in {@link StoreStats#snapshotFailures}.
 *
 * <p><b>A full store evicted rows.</b> Open snapshots lose an evicted row, unless its key already has an old version.
 * Only the read or cursor that may need such a row throws this. The snapshot stays open, and other partitions and
 * tables are unaffected. In a partition that has lost rows:
 *
 * <ul>
 *   <li>{@code get} and {@code getAll} still return the rows that remain or have an old version, and a transaction's
 *       own writes. They throw if one of their keys was lost.
 *   <li>Any scan of the table throws, even one under way, once it has returned the rows that it had read ahead.
 *   <li>A commit that writes a lost key gets {@link ConflictException}, which {@link Store#transact} retries.
 * </ul>
 *
 * <p>Lost keys are remembered in a Bloom filter, so an absent key that is read, or any key that is committed, may be
 * mistaken for a lost one. That is rare after a hundred evictions, and usual after ten thousand.
 *
 * <p>A row that is evicted for its {@linkplain TableOptions#maxMemory(long) table's bound} is not lost, as long as a
 * sixteenth of the store is free. It is kept like any removed row.
 */
public final class SnapshotTooOldException extends ShardleafException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message. */
    public SnapshotTooOldException(String message) {
        super(message);
    }
}
