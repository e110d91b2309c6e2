package dev.shardleaf;

/**
 * Is told of a table's changes after they have happened, and possibly before they are synced. It runs on its own thread
 * with no lock held, so it may read and write any table, and is told of its own writes too. Each partition's changes
 * arrive in order. {@link Subscription} says what happens if it falls behind.
 *
 * <p>If a method throws, the next change is still delivered. The first exception is logged, then the second, the
 * fourth, the eighth and so on.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface ChangeListener<K, V> {
    /**
     * A key has changed. If a write met an expired row, that row's expiry comes first, as a change of its own.
     *
     * <p>A batch or an {@code invokeAll} that repeats a key reports each of those writes, in order. The commit of a
     * transaction or a bulk load reports one change for each key, and {@code removeRange} one for each row. A closure
     * that changes nothing is not reported. A {@code BACKUP} partition reports its source's changes, with every kind of
     * removal as {@link Change.Cause#REMOVED}.
     */
    void onChange(Change<K, V> change);

    /** A partition was cleared, or it or its table was dropped. Its rows are not reported one by one. */
    default void onClear(int partition) {}

    /**
     * A partition that was {@code MOVING} can be read again, and may hold any rows. What it received meanwhile was not
     * reported, so scan it if that matters.
     */
    default void onReceive(int partition) {}

    /** The listener has missed a change, because it was stuck or memory ran out. This is the last call that it gets. */
    default void onLoss(ShardleafException cause) {}
}
