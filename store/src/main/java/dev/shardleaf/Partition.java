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
     * Returns a count of the changes to the partition. A copy carries the count with it, and a promotion or a handoff
     * raises it by 2<sup>40</sup>. Of several backups, the one with the greatest position is the newest.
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
     * Makes the partition {@code OWNING}: promotes a backup, unseals a sealed partition, or starts an evicted one
     * empty. The first two begin a new <i>term</i>, a period of ownership that outranks the previous owner's. The
     * partition stops following its source. No other node is told, so your program must make sure that there is only
     * one owner. In a directory, the new state is synced before this returns.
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
