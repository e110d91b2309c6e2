package dev.shardleaf.core.internal.page;

import dev.shardleaf.core.OutOfPagesException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** How many pages some {@link PageOwner}s may have in use together. Thread-safe. */
public final class PageBudget {
    public static final long UNLIMITED = Long.MAX_VALUE;

    private final AtomicLong used = new AtomicLong();
    private final Supplier<String> fullMessage;
    private volatile long limit = UNLIMITED;

    public PageBudget(Supplier<String> fullMessage) {
        this.fullMessage = fullMessage;
    }

    public long limit() {
        return limit;
    }

    /** Frees nothing: owners that are past the new limit get no page until they are within it. */
    public void limitTo(long pages) {
        limit = pages;
    }

    public boolean isLimited() {
        return limit != UNLIMITED;
    }

    /** Returns how many pages may still be taken, which is negative past the limit. */
    public long left() {
        return limit - used.get();
    }

    public OutOfPagesException full() {
        return new OutOfPagesException(fullMessage.get());
    }

    /** Returns whether a failure is this budget's, and not the pool's or another's. */
    public boolean hasCaused(OutOfPagesException failure) {
        return fullMessage.get().equals(failure.getMessage());
    }

    /** Counts up to so many more pages, and returns how many. */
    int take(int wanted) {
        while (true) {
            long before = used.get();
            int granted = (int) Math.max(0, Math.min(wanted, limit - before));
            if (granted == 0 || used.compareAndSet(before, before + granted)) {
                return granted;
            }
        }
    }

    /** Counts pages whatever the limit or, if they are negative, gives them back. */
    void add(long pages) {
        used.addAndGet(pages);
    }
}
