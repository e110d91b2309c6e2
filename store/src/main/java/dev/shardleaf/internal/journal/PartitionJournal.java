package dev.shardleaf.internal.journal;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;

/**
 * A partition's part of a {@link Journal}. Its caller has the partition's turn, or holds it exclusively.
 *
 * <p>The journal keeps the last complete rows, and their state. So it never hears of {@code MOVING}, and ignores rows
 * while it has the partition as {@code EVICTED}. During a copy, changes go to the copy's files instead.
 */
public interface PartitionJournal {
    PartitionJournal NONE = new PartitionJournal() {};

    /** Records puts and removals that survive a crash together. */
    default void changed(RowList rows, long position) {}

    default void cleared(long position) {}

    /** Records a position that came with no change. */
    default void reached(long position) {}

    /** Records a state. {@code EVICTED} also gives up the rows, and any copy. */
    default void became(PartitionState state, long position, long sealedFor) {}

    /** Takes a new lineage, and records it with the next change, position or state. */
    default void branched(Lineage lineage) {}

    /** Goes on with the epochs that a recovery has found for rows without a lineage. */
    default void resumeUnshared(Stand found) {}

    /** Returns a lineage for rows that have none, which later openings can go on with although it is not recorded now. */
    default Lineage impliedLineage() {
        return Lineage.NONE;
    }

    /** Returns the most that the lineage takes on the disk. */
    default int lineageBytes() {
        return 0;
    }

    /** Returns the most that the next change writes beside itself. One partition's fits the log's margin, but many must reserve theirs. */
    default int unrecordedBytes() {
        return 0;
    }

    /** Records a number above every id that was generated. */
    default void idsUsed(long bound) {}

    /** Notes the state that a recovery has found. */
    default void restored(PartitionState state, long sealedFor) {}

    /** Starts a copy with no rows, in place of any that has begun. */
    default void beginCopy() {}

    /** Throws if the copy could not be written. */
    default void checkCopy() {}

    /** Syncs the copy, if there is one, and returns how many runs to allow for in its {@link Journal#commit}. */
    default int syncCopy() {
        return 1;
    }

    /** Records that a synced copy, if there is one, replaces the rows. */
    default void completeCopy(PartitionState state, long position, long rows) {}

    default void abandonCopy() {}
}
