package dev.shardleaf.core.internal.sync;

import java.util.concurrent.locks.Lock;

/** Waits that neither an interrupt nor a full heap cuts short. */
public final class Threads {
    private Threads() {}

    /** Takes a lock that is only ever held briefly. {@link Lock#lock} allocates when it must wait, and so can fail. */
    public static void lockWithoutHeap(Lock lock) {
        for (int round = 0; !lock.tryLock(); ) {
            round = Backoff.pause(round);
        }
    }

    /** Waits for a thread to end, and keeps an interrupt for later. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
