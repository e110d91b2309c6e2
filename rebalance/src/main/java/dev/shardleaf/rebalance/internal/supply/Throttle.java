package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.rebalance.internal.wire.FrameHeader;

/**
 * Paces frames. Each waits for the time that its bytes take before it is sent, so a transfer never exceeds its rate.
 */
final class Throttle {
    private static final int FRAMES_PER_SECOND = 20;

    /** Up to this much unused time is credited to the next frame, which makes up for a late timer. */
    private static final long CREDIT_NANOS = 50_000_000;

    private long bytesPerSecond = Long.MAX_VALUE;
    private long paidUntil;
    private boolean waiting;

    Throttle(long now) {
        paidUntil = now;
    }

    void setRate(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** How many bytes to scan into a frame, so that a slow stream is also a smooth one. */
    int frameBudget() {
        return (int) Math.min(FrameHeader.FRAME_BYTES, bytesPerSecond / FRAMES_PER_SECOND);
    }

    /** Returns 0 if the next frame, of this size, may leave now. Otherwise returns when to ask for it again. */
    long admit(int bytes, long now) {
        if (!waiting) {
            paidUntil = Math.max(paidUntil, now - CREDIT_NANOS);
        }
        long due = paidUntil + bytes * 1_000_000_000L / bytesPerSecond;
        waiting = due > now;
        if (waiting) {
            return due - now;
        }
        paidUntil = due;
        return 0;
    }
}
