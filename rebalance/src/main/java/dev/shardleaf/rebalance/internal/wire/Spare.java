package dev.shardleaf.rebalance.internal.wire;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one piece of working memory from the end of a transfer to the start of the next, whose thread is another. A
 * host that moves its partitions one transfer each would otherwise allocate a megabyte for every one. Thread-safe.
 */
public final class Spare<T> {
    private final AtomicReference<@Nullable T> kept = new AtomicReference<>();
    private final Supplier<T> factory;

    public Spare(Supplier<T> factory) {
        this.factory = factory;
    }

    public T take() {
        T spare = kept.getAndSet(null);
        return spare == null ? factory.get() : spare;
    }

    /** The caller must not use it again. */
    public void keep(T spare) {
        kept.set(spare);
    }
}
