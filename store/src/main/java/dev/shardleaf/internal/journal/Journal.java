package dev.shardleaf.internal.journal;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.definition.TableDefinition;

/**
 * Where a store records its changes, so that they outlast it. The defaults are those of a store without a directory.
 *
 * <p>A change is first admitted, which is where a full or failed disk refuses it. It is then made and recorded in one
 * turn of its partition, and recording never throws. Last, with its locks released, its caller waits for the disk.
 */
public interface Journal {
    Journal NONE = new Journal() {};

    /** Records a new table, and syncs it. */
    default TableJournal create(TableDefinition definition, PartitionState initialState) {
        return TableJournal.NONE;
    }

    /** Admits a clear, a drop or a change of state. That takes next to no room, and may use what is kept from rows. */
    default void admit() {}

    /** Holds the caller back if the log outruns its checkpoints. The caller must be outside the write gate. */
    default void pace() {}

    /** Admits rows. Call {@link #unreserve} when they have been recorded, unless this throws. */
    default void reserve(long bytes) {}

    default void unreserve(long bytes) {}

    /** Makes all that an action records survive a crash together. The action must neither admit nor wait. */
    default void atomically(Runnable action) {
        action.run();
    }

    /** Waits until all that has been recorded is as safe as the store's {@link Durability} promises. */
    default void acknowledge() {}

    /** Waits until all that has been recorded would survive a power cut. */
    default void sync() {}

    /**
     * Records new rows of so many partitions at once and syncs them, before the change shows. If this throws, the change
     * must never show.
     */
    default void commit(int partitions, Runnable action) {
        action.run();
    }
}
