package dev.shardleaf.durability.internal;

import java.util.concurrent.TimeUnit;

/**
 * Judges whether the disk has room for a checkpoint. Only a lower bound of its size is known beforehand, so one may fill the disk in
 * vain, and writers are refused meanwhile. The next then waits for more room. Since a quota, or another program's passing file, can
 * make the free space mislead, it also goes ahead after a pause that doubles each time. For one thread at a time.
 */
final class CheckpointRoom {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The room must have grown by one part in this many of what is to be written. */
    private static final int GROWTH_PARTS = 16;

    private long pauseNanos;
    private long failedAt;
    private long vainSpareBytes;

    /** Only {@code leastBytes} is sure to be written. It may be 0 for many rows, so changes are judged by {@code roughBytes}. */
    boolean isWorthTrying(long leastBytes, long roughBytes, long usableBytes, long now) {
        boolean isPausing = pauseNanos > 0 && now - failedAt < pauseNanos;
        return usableBytes - leastBytes >= -Log.MARGIN_BYTES
                && !(isPausing && usableBytes - roughBytes <= vainSpareBytes + roughBytes / GROWTH_PARTS);
    }

    /** Takes the figures of the disk after the checkpoint's files have been deleted. */
    void wasTooSmall(long roughBytes, long usableBytes, long now) {
        if (pauseNanos == 0 || now - failedAt >= pauseNanos) {
            pauseNanos = Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos);
        }
        failedAt = now;
        vainSpareBytes = usableBytes - roughBytes;
    }

    void wasEnough() {
        pauseNanos = 0;
    }
}
