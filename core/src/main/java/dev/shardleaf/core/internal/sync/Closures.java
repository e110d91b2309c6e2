package dev.shardleaf.core.internal.sync;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows which threads are running user code in the middle of a write, and in which page memory. Such a thread holds locks there, so a write of
 * its own to that memory could wait for ever, and is refused. It may write to another, unless closures there are writing back.
 */
public final class Closures implements AutoCloseable {
    /** The innermost of each thread. A map rather than a thread local, so that nothing stays behind in a thread. */
    private static final Map<Thread, Closures> INSIDE = new ConcurrentHashMap<>();

    /** Those that have written to another memory. Its monitor also guards their {@link #targets}. */
    private static final Set<Closures> WRITING = new HashSet<>();

    private final Object memory;
    private final @Nullable Object context;
    private final @Nullable Closures outer = INSIDE.get(Thread.currentThread());
    private Set<Object> targets = Set.of();

    private Closures(Object memory, @Nullable Object context) {
        this.memory = memory;
        this.context = context;
    }

    /** Marks this thread as inside a write to a memory, until it closes the result. */
    public static Closures enter(Object memory) {
        return enter(memory, null);
    }

    /** The same, and leaves an object for the calls that the closure makes, which get it from {@link #context}. */
    public static Closures enter(Object memory, @Nullable Object context) {
        Closures entered = new Closures(memory, context);
        INSIDE.put(Thread.currentThread(), entered);
        return entered;
    }

    /** Returns what this thread entered a memory with, or null if it is not inside that. */
    public static @Nullable Object context(Object memory) {
        Closures inside = find(memory);
        return inside == null ? null : inside.context;
    }

    @Override
    public void close() {
        if (!targets.isEmpty()) {
            synchronized (WRITING) {
                WRITING.remove(this);
            }
        }
        if (outer == null) {
            INSIDE.remove(Thread.currentThread());
        } else {
            INSIDE.put(Thread.currentThread(), outer);
        }
    }

    public static boolean isInside() {
        return INSIDE.containsKey(Thread.currentThread());
    }

    /** Throws if this thread is in any closure. Whatever may wait for a thread that runs user code calls this first. */
    public static void refuseIfInside() {
        if (isInside()) {
            throw refusal();
        }
    }

    /** Throws if this thread is in a closure that must not wait for the writers of a memory. Whatever may do so calls this first. */
    public static void admitWrite(Object memory) {
        Closures inside = INSIDE.get(Thread.currentThread());
        if (inside != null && !inside.targets.contains(memory)) {
            if (find(memory) != null) {
                throw refusal();
            }
            inside.addTarget(memory);
        }
    }

    private static @Nullable Closures find(Object memory) {
        Closures inside = INSIDE.get(Thread.currentThread());
        while (inside != null && !inside.memory.equals(memory)) {
            inside = inside.outer;
        }
        return inside;
    }

    private void addTarget(Object target) {
        Set<Object> more = new HashSet<>(targets);
        more.add(target);
        synchronized (WRITING) {
            if (leadsTo(target, memory)) {
                throw new IllegalStateException(
                        "A closure of the store that this one writes to is writing back, and the two could wait for each"
                                + " other for ever. Let closures write from one store to the other in one direction only.");
            }
            targets = more;
            WRITING.add(this);
        }
    }

    /** It ends, because no cycle is ever let in. */
    private static boolean leadsTo(Object from, Object to) {
        return from.equals(to)
                || WRITING.stream()
                        .filter(writing -> writing.memory.equals(from))
                        .flatMap(writing -> writing.targets.stream())
                        .distinct()
                        .anyMatch(next -> leadsTo(next, to));
    }

    private static IllegalStateException refusal() {
        return new IllegalStateException(
                "A closure may read, and write to another store. It holds locks that this call could wait on for ever."
                        + " Make the call after the closure has returned.");
    }
}
