package dev.shardleaf.core.internal.sync;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows which threads are running user code in the middle of a write. Such a thread holds locks, so a write of its own
 * could wait for ever, on itself or on another closure, in any store. It is refused instead.
 */
public final class Closures implements AutoCloseable {
    /** A set rather than a thread local, so that nothing stays behind in a thread. */
    private static final Set<Thread> INSIDE = ConcurrentHashMap.newKeySet();

    private static final Closures EXIT = new Closures();

    private Closures() {}

    /** Marks this thread as inside, until it closes the result. */
    public static Closures enter() {
        INSIDE.add(Thread.currentThread());
        return EXIT;
    }

    @Override
    public void close() {
        INSIDE.remove(Thread.currentThread());
    }

    public static boolean isInside() {
        return INSIDE.contains(Thread.currentThread());
    }

    /** Throws if this thread is in a closure. Everything that may wait for a writer calls this first. */
    public static void refuseIfInside() {
        if (isInside()) {
            throw new IllegalStateException("A closure may read, but not write, verify or close: it holds locks that"
                    + " the call could wait on for ever. Make the call after the closure has returned.");
        }
    }
}
