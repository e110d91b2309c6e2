package dev.shardleaf;

import dev.shardleaf.internal.TypedPartition;

/**
 * One partition of a table: the unit that moves between stores. Thread-safe. It is a live handle, so a transfer or
 * another thread may change its state between two calls.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Partition<K, V> permits TypedPartition {
    /** Returns what this store holds of the partition. */
    PartitionState state();

    /**
     * Returns the number of unexpired rows here: none if it is {@code EVICTED}, and those received so far if it is
     * {@code MOVING}.
     */
    long size();

    /**
     * Returns a hash of the keys and values of the unexpired rows, whatever their order, history, deadlines or page
     * size; 0 if there are none. It reads every row, so it is exact only while no one writes.
     *
     * @throws PartitionStateException if the partition is not readable
     */
    long digest();

    /**
     * Returns a count of the changes to the partition, which travels with a copy, and jumps by 2<sup>40</sup> at a promotion or a handoff. Of
     * several backups, the one with the greatest is the newest.
     */
    long position();

    /**
     * Returns a cursor over the partition's rows.
     *
     * @throws PartitionStateException if the partition is not readable; the cursor throws it if that happens later,
     *     even for a while
     */
    Cursor<K, V> scan();

    /**
     * Makes the partition {@code OWNING}: promotes a backup, unseals a sealed one, or starts an evicted one empty. The first two start a term, which outranks the old owner's. It
     * stops following any supplier, and tells no other node: that there is one owner is up to the host. In a directory
     * the new state is synced before this returns.
     *
     * @throws PartitionStateException if it is {@code MOVING}, and so incomplete
     */
    void own();

    /**
     * Makes the partition {@code EVICTED} once its writers have finished, and frees its pages without reading a row. It
     * works when the store is full, and open snapshots keep the rows. In a directory it is synced before this returns.
     */
    void drop();
}
