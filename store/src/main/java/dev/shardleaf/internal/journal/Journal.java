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

    /** Records a new table together with the end of the one that it replaces, if any, and syncs them. */
    default TableJournal create(TableDefinition definition, PartitionState initialState, TableJournal replaced) {
        return TableJournal.NONE;
    }

    /**
     * Admits a table's drop, or a clear or change of state of so many partitions, each with its lineage. That takes little room, and
     * may use what is kept from rows.
     */
    default void admit(int partitions) {}

    /** Holds the caller back while a checkpoint must come first. The caller must be outside the write gate. */
    default void pace() {}

    /**
     * {@linkplain #pace Paces} the caller, and admits rows. It may run a checkpoint to make room for them. Call {@link #unreserve} when
     * they have been recorded, unless this throws.
     *
     * @param onlyRemovals whether they may have the room on the disk that is kept for a checkpoint
     */
    default void reserve(long bytes, boolean onlyRemovals) {}

    /** Like {@link #reserve}, for a caller who holds locks. It waits for no checkpoint. */
    default void reserveAtOnce(long bytes, boolean onlyRemovals) {}

    /** Makes room for the next rows of a copy, which bypass the log. The caller must be outside the write gate. */
    default void makeRoomForFile(long bytes) {}

    /** Like {@link #admit}, but returns false if the store is read-only or its disk refuses. */
    default boolean tryAdmit() {
        return true;
    }

    /** Makes room for the rows of a bulk load, and keeps it while the load commits. The caller must be outside the write gate. */
    default void runLoad(long bytes, Runnable commit) {
        commit.run();
    }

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
     * Records so many runs of new rows, with their lineages, at once and syncs them, before the change shows. If this throws, the change
     * must never show.
     */
    default void commit(int runs, long lineageBytes, Runnable action) {
        action.run();
    }
}
