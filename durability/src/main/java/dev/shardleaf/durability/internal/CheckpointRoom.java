package dev.shardleaf.durability.internal;

import java.util.concurrent.TimeUnit;

/**
 * Judges whether the disk has room for a checkpoint. Under a quota the reported free space is too high, so a checkpoint
 * may fill the disk and fail, and writers are refused meanwhile. The next checkpoint then waits until more space is
 * reported. Raising a quota does not change that report, so it also tries again after a pause, which doubles each time.
 * For one thread at a time.
 */
final class CheckpointRoom {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The room must have grown by one part in this many of what is to be written. */
    private static final int GROWTH_PARTS = 16;

    private long pauseNanos;
    private long failedAt;
    private long vainSpareBytes;

    boolean isWorthTrying(long bytes, long freeBytes, long now) {
        boolean isPausing = pauseNanos > 0 && now - failedAt < pauseNanos;
        return freeBytes - bytes >= (isPausing ? Math.max(0, vainSpareBytes + bytes / GROWTH_PARTS + 1) : 0);
    }

    /**
     * Notes that a checkpoint did not fit. Pass the free space as it is after that checkpoint's files have been
     * deleted.
     */
    void wasTooSmall(long bytes, long freeBytes, long now) {
        if (pauseNanos == 0 || now - failedAt >= pauseNanos) {
            pauseNanos = Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos);
        }
        failedAt = now;
        vainSpareBytes = freeBytes - bytes;
    }

    void wasEnough() {
        pauseNanos = 0;
    }
}
