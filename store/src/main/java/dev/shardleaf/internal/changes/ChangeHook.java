package dev.shardleaf.internal.changes;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.RowList;

/**
 * Hears of every change to a partition, in order, on the writer's thread and while no other writer is in the partition. It must
 * be quick, must not wait, and must not call back into the store. The rows that it gets are valid only during the call.
 */
public interface ChangeHook {
    /**
     * A key changed. {@code before} holds its old row, or none; {@code after} holds its new row, or its removal.
     *
     * @param cause why the old row went: {@code REMOVED} if a writer replaced or removed it, or if there was none
     */
    void changed(RowList before, RowList after, Change.Cause cause);

    /**
     * The changes until {@link #commitEnds} are this partition's part of one commit. All its partitions hear this before any
     * hears of a change, and no other commit in progress has this id.
     */
    default void commitBegins(long id) {}

    default void commitEnds() {}

    /** All rows were removed. */
    void cleared();

    /** The partition has a position that is no count of its own changes, and perhaps a new lineage: it is a backup, or has been promoted. */
    default void reached(long position) {}

    /** The bound of the ids that appenders have used in the partition has risen. This comes before the rows with those ids. */
    default void idsUsed(long bound) {}

    /** The table has another definition. */
    default void redefined() {}

    /** The partition has another state. */
    default void became(PartitionState old, PartitionState state) {}

    /** Returns whether the hook is to hear of each write to a key that a batch repeats, and not just of the outcome. */
    default boolean hearsEveryWrite() {
        return false;
    }

    /** Returns whether the hook stays when the partition is dropped or replaced. */
    default boolean outlastsRows() {
        return false;
    }

    /** The hook has missed a change, or the partition is gone, and it will hear no more. */
    void lost(Throwable cause);
}
