package dev.shardleaf;

/**
 * Hears of a table's changes, after they have happened, on a thread of its own that holds no lock. So it may read and
 * write any table. Each partition's changes come in their order. What a method throws is logged, and the next change
 * still comes.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface ChangeListener<K, V> {
    /** A key has changed. If a write met an expired row, that row's expiry comes first, as a change of its own. */
    void onChange(Change<K, V> change);

    /** A partition was cleared or dropped, and has no rows here. They are not reported one by one. */
    default void onClear(int partition) {}

    /**
     * A partition that was {@code MOVING} can be read again, and may hold any rows. What it received meanwhile was not
     * reported, so scan it if that matters.
     */
    default void onReceive(int partition) {}

    /**
     * The listener has missed a change, because it was stuck or the heap was full. This is the last call that it gets.
     */
    default void onLoss(ShardleafException cause) {}
}
