package dev.shardleaf.core.internal.sync;

import java.util.concurrent.locks.LockSupport;

/** Waits for something that is about to happen and that no one will signal: spins, then yields, then parks. */
public final class Backoff {
    private static final int SPINS = 200;
    private static final int YIELDS = SPINS + 8;
    private static final long FIRST_PARK_NANOS = 16_000;
    private static final int DOUBLINGS = 6;

    private Backoff() {}

    /** Pauses for at most about a millisecond, and returns the value to pass next time. Start with 0. */
    @SuppressWarnings("ThreadPriorityCheck")
    public static int pause(int round) {
        if (round < SPINS) {
            Thread.onSpinWait();
        } else if (round < YIELDS || Thread.currentThread().isInterrupted()) {
            Thread.yield(); // An interrupted thread does not park, and its flag is not ours to clear.
        } else {
            LockSupport.parkNanos(FIRST_PARK_NANOS << (round - YIELDS));
        }
        return Math.min(round + 1, YIELDS + DOUBLINGS);
    }

    /** Like {@link #pause}, but never parks. */
    static int pauseAwake(int round) {
        return pause(Math.min(round, SPINS));
    }
}
