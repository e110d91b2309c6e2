package dev.shardleaf.durability.internal;

import java.util.concurrent.TimeUnit;

/**
 * Judges whether the disk has room for a checkpoint. Under a quota the free space misleads, so one may fill the disk in vain, and
 * writers are refused meanwhile. The next then waits for more room, or for a pause that doubles each time, since a higher quota does
 * not show either. For one thread at a time.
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

    /** Takes the figures of the disk after the checkpoint's files have been deleted. */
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
