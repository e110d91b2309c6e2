package dev.shardleaf;

import dev.shardleaf.internal.TypedPartition;

/**
 * One partition of a table: the unit that moves between stores. Thread-safe.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Partition<K, V> permits TypedPartition {
    /** Returns what this store holds of the partition. */
    PartitionState state();

    /** Returns the number of unexpired rows here: none if it is {@code EVICTED}, and those received so far if it is {@code MOVING}. */
    long size();

    /**
     * Returns a hash of the keys and values of the unexpired rows, whatever their order, history, deadlines or page size; 0 if
     * there are none. It reads every row, so it is exact only while no one writes.
     *
     * @throws PartitionStateException if the partition is not readable
     */
    long digest();

    /** Returns a count of the changes to the partition, which travels with a copy. */
    long position();

    /**
     * Returns a cursor over the partition's rows.
     *
     * @throws PartitionStateException if the partition is not readable; the cursor throws it if that happens later
     */
    Cursor<K, V> scan();

    /**
     * Makes the partition {@code OWNING}: promotes a backup, unseals a sealed one, or starts an evicted one empty.
     *
     * @throws PartitionStateException if it is {@code MOVING}, and so incomplete
     */
    void own();

    /** Makes the partition {@code EVICTED} once its writers have finished, and frees its pages without reading a row. */
    void drop();
}
