package dev.shardleaf.internal.partition;

/**
 * What a {@link Scavenger} has learnt of one partition's rows, so that it does not repeat work or a wait that gained nothing.
 * Each mark is a position of the partition, and so lapses as that changes.
 */
public final class CompactionMarks {
    private volatile long stuckAt = -1;

    /** Guarded by the scavenger's lock. */
    private long packedAt;

    /** Says that nothing would be gained by waiting for the partition's writers, until its next change. */
    public static void markStuck(LocalPartition partition) {
        of(partition).stuckAt = partition.position();
    }

    public static boolean isStuck(LocalPartition partition) {
        return of(partition).stuckAt == partition.position();
    }

    public static void markPacked(LocalPartition partition) {
        of(partition).packedAt = partition.position();
    }

    /** Packing reads a whole index, so it must be paid for by changes since the last time. */
    public static boolean isWorthPacking(LocalPartition partition) {
        return Math.abs(partition.position() - of(partition).packedAt) > partition.size() / 4;
    }

    private static CompactionMarks of(LocalPartition partition) {
        return partition.holding().data().compactionMarks;
    }
}
