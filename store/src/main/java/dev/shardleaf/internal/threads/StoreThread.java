package dev.shardleaf.internal.threads;

import org.jspecify.annotations.Nullable;

/**
 * A daemon thread of the store. It notes which thread it waits for, so that a deadlock can be seen: a listener may write to
 * any table, also through a loader, and so may end up waiting for a thread that waits for it. Other threads need no such
 * note, since the store never waits for them outside its locks.
 */
public final class StoreThread extends Thread {
    /** A chain of waiting threads that is longer than this is taken to be a cycle. */
    private static final int MAX_CHAIN = 1_000;

    private volatile @Nullable StoreThread awaited;

    /** Creates the thread {@code shardleaf-NAME}, which inherits no thread-local values. */
    public StoreThread(String name, Runnable work) {
        super(null, work, "shardleaf-" + name, 0, false);
        setDaemon(true);
    }

    public static boolean isCurrent() {
        return currentThread() instanceof StoreThread;
    }

    /** Notes that the calling thread waits for another, until it calls {@link #endWait}. */
    public static void beginWait(@Nullable StoreThread other) {
        if (currentThread() instanceof StoreThread current) {
            current.awaited = other;
        }
    }

    public static void endWait() {
        beginWait(null);
    }

    /** Returns whether this is the calling thread, or waits for it, directly or through others. */
    public boolean waitsForCaller() {
        StoreThread next = this;
        for (int i = 0; next != null && next != currentThread() && i < MAX_CHAIN; i++) {
            next = next.awaited;
        }
        return next == currentThread();
    }

    /** Returns whether this thread waits for another, and is not deadlocked. */
    public boolean isHeldUp() {
        int length = 0;
        for (StoreThread next = awaited; next != null && length < MAX_CHAIN; next = next.awaited) {
            length++;
        }
        return length > 0 && length < MAX_CHAIN;
    }
}
