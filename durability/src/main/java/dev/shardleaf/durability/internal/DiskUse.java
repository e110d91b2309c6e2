package dev.shardleaf.durability.internal;

/** What a directory holds, and what has been done to it since it was opened. */
public record DiskUse(
        long diskBytes,
        long logBytes,
        long logBytesWritten,
        Timed syncs,
        Timed checkpoints,
        long checkpointFailures,
        boolean stopped) {
    public static final DiskUse NONE = atRest(0, 0);

    /** How often something was done, and how long that took in all. */
    public record Timed(long count, long nanos) {
        static final Timed NEVER = new Timed(0, 0);

        Timed plusOneSince(long startNanos) {
            return new Timed(count + 1, nanos + System.nanoTime() - startNanos);
        }
    }

    static DiskUse atRest(long diskBytes, long logBytes) {
        return new DiskUse(diskBytes, logBytes, 0, Timed.NEVER, Timed.NEVER, 0, false);
    }
}
