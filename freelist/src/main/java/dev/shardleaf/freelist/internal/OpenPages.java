package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;

/**
 * The pages that single rows go to in all but small heaps. Their writers would otherwise take and file a page for each
 * row, and queue at the buckets and then at one page. Each stripe of threads keeps a page <i>open</i>, outside the
 * buckets, until it is full. A stripe changes only under the latch of its page.
 */
final class OpenPages {
    static final int STRIPES =
            Math.min(64, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4);

    /** From this size on, a heap keeps one page open, which all threads share. */
    static final int MIN_HEAP_PAGES = 16;

    /** From this size on, each stripe has its own. That keeps the room in open pages near one percent of the heap. */
    private static final int MIN_STRIPED_PAGES = 64 * STRIPES;

    private final PagePool pool;
    private final AtomicIntegerArray pageIds = new AtomicIntegerArray(STRIPES);
    private volatile int stripeMask;

    OpenPages(PagePool pool) {
        this.pool = pool;
    }

    void noteHeapPages(int pages) {
        if (stripeMask == 0 && pages >= MIN_STRIPED_PAGES) {
            stripeMask = STRIPES - 1;
        }
    }

    int stripeOfThread() {
        return (int) Thread.currentThread().getId() & stripeMask;
    }

    int peek(int stripe) {
        return pageIds.get(stripe);
    }

    /** Locks and returns the stripe's page, if it has one. */
    int lock(int stripe) {
        int pageId = pageIds.get(stripe);
        if (pageId == NO_PAGE) {
            return NO_PAGE;
        }
        Latch.lock(pool.address(pageId));
        if (pageIds.get(stripe) == pageId) {
            return pageId;
        }
        Latch.unlockUnchanged(pool.address(pageId));
        return NO_PAGE;
    }

    /** Opens a taken page, unless another thread of the stripe was first. */
    void offer(int stripe, int pageId) {
        if (pageIds.compareAndSet(stripe, NO_PAGE, pageId)) {
            FreeSpaceBuckets.markOpen(pool.address(pageId), stripe);
        }
    }

    /** Makes an open page, which the caller has locked, a taken one. */
    void close(int pageId) {
        pageIds.set(FreeSpaceBuckets.stripeOf(pool.address(pageId)), NO_PAGE);
        FreeSpaceBuckets.markTaken(pool.address(pageId));
    }

    void verify(IntConsumer verifyPage) {
        for (int stripe = 0; stripe < STRIPES; stripe++) {
            int pageId = pageIds.get(stripe);
            if (pageId != NO_PAGE) {
                verifyPage.accept(pageId);
                Damage.check(
                        FreeSpaceBuckets.stripeOf(pool.address(pageId)) == stripe,
                        "a page is not marked as open",
                        pageId);
            }
        }
    }
}
