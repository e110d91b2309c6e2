package dev.shardleaf.core.internal.sync;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows which threads are running user code in the middle of a write. Such a thread holds locks, so a write of its own
 * could wait for ever, on itself or on another closure, in any store. It is refused instead.
 */
public final class Closures implements AutoCloseable {
    /** A map rather than a thread local, so that nothing stays behind in a thread. */
    private static final Map<Thread, Object> INSIDE = new ConcurrentHashMap<>();

    private static final Closures EXIT = new Closures();

    private Closures() {}

    /** Marks this thread as inside, until it closes the result. */
    public static Closures enter() {
        return enter(EXIT);
    }

    /** The same, and leaves an object for the calls that the closure makes, which get it from {@link #context}. */
    public static Closures enter(Object context) {
        INSIDE.put(Thread.currentThread(), context);
        return EXIT;
    }

    /** Returns what this thread entered with, or null if it is not inside. */
    public static @Nullable Object context() {
        return INSIDE.get(Thread.currentThread());
    }

    @Override
    public void close() {
        INSIDE.remove(Thread.currentThread());
    }

    public static boolean isInside() {
        return INSIDE.containsKey(Thread.currentThread());
    }

    /** Throws if this thread is in a closure. Everything that may wait for a writer calls this first. */
    public static void refuseIfInside() {
        if (isInside()) {
            throw new IllegalStateException("A closure may read, but not write, verify or close: it holds locks that"
                    + " the call could wait on for ever. Make the call after the closure has returned.");
        }
    }
}
