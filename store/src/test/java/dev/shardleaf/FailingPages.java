package dev.shardleaf;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.util.concurrent.atomic.AtomicLong;

/** Fails a store's page allocations as if it were full, until it is closed. */
public final class FailingPages implements AutoCloseable {
    private final PagePool pool;
    private final AtomicLong allocations = new AtomicLong();
    private final long allowed;

    /** Lets so many allocations succeed, and then fails so many. */
    public FailingPages(Store store, long allowed, long failures) {
        this.pool = LocalStore.catalogOf(store).pool();
        this.allowed = allowed;
        pool.beforeAllocation(() -> {
            long past = allocations.getAndIncrement() - allowed;
            if (past >= 0 && past < failures) {
                throw new OutOfPagesException("The test allows no more pages.");
            }
        });
    }

    /** Lets so many allocations succeed, and fails all later ones. */
    public static FailingPages after(Store store, long allowed) {
        return new FailingPages(store, allowed, Long.MAX_VALUE);
    }

    public boolean hasStruck() {
        return allocations.get() > allowed;
    }

    @Override
    public void close() {
        pool.beforeAllocation(() -> {});
    }
}
