package dev.shardleaf.core.internal.sync;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/**
 * Lends reusable working objects, so that hot paths allocate nothing and threads keep nothing. It holds a few for each
 * processor; a borrower who finds its slot empty gets a new one.
 */
public final class ScratchPool<T> {
    private static final int SLOTS = Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 8;
    private static final int SPACING = 32; // References between slots, so that each has its own cache lines.

    private final AtomicReferenceArray<T> slots = new AtomicReferenceArray<>((SLOTS + 1) * SPACING);
    private final Supplier<T> factory;

    public ScratchPool(Supplier<T> factory) {
        this.factory = factory;
    }

    public T borrow() {
        T scratch = slots.getAndSet(slot(), null);
        return scratch != null ? scratch : factory.get();
    }

    public void giveBack(T scratch) {
        slots.lazySet(slot(), scratch);
    }

    /** Lets go of the idle objects, and so of whatever they last worked on. */
    public void drain() {
        for (int slot = 0; slot < slots.length(); slot += SPACING) {
            slots.set(slot, null);
        }
    }

    private static int slot() {
        return (((int) Thread.currentThread().getId() & (SLOTS - 1)) + 1) * SPACING;
    }
}
