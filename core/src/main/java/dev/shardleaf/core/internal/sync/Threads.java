package dev.shardleaf.core.internal.sync;

/** Waits for the threads that a store starts. */
public final class Threads {
    private Threads() {}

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
