package dev.shardleaf;

/**
 * A transaction wrote a key that another transaction or a plain write has changed since it began. The first to commit
 * wins, so nothing of this one was written. Run it again, as {@link Store#transact} does.
 *
 * <p>A key counts as changed if:
 *
 * <ul>
 *   <li>it was put, even with the same value, or its row was removed;
 *   <li>its row was evicted, or removed because it had expired;
 *   <li>its partition was cleared, dropped or received, even if the key was not there.
 * </ul>
 *
 * <p>A key may also count as changed if a plain write or a bulk load of it failed for lack of room, or if
 * {@linkplain SnapshotTooOldException other rows of its partition were evicted}. Rows that the commit itself evicts to
 * make room cause no conflict. Nor does a removal that found no row, a closure that returned the value it was given, or
 * a change to a key that the transaction only read.
 */
public final class ConflictException extends ShardleafException {
    private static final long serialVersionUID = 1;

    private final String table;
    private final transient Object key;

    /** Creates the exception with its message, and the key that it is about. */
    public ConflictException(String message, String table, Object key) {
        super(message);
        this.table = table;
        this.key = key;
    }

    /** Returns the name of the key's table. */
    public String table() {
        return table;
    }

    /** Returns the key, or one of them if there were several. It does not survive serialisation. */
    public Object key() {
        return key;
    }
}
