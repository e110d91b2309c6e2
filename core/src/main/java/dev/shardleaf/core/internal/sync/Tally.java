package dev.shardleaf.core.internal.sync;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** A {@link LongAdder} that works with the heap exhausted, and so may be added to under a latch. A plain one allocates when threads meet. */
@SuppressWarnings("serial") // It is never serialised.
public final class Tally extends LongAdder {
    private final AtomicLong rest = new AtomicLong();

    @Override
    public void add(long amount) {
        try {
            super.add(amount);
        } catch (OutOfMemoryError e) {
            rest.addAndGet(amount);
        }
    }

    @Override
    public long sum() {
        return super.sum() + rest.get();
    }

    @Override
    public long sumThenReset() {
        return super.sumThenReset() + rest.getAndSet(0);
    }

    @Override
    public void reset() {
        sumThenReset();
    }
}
