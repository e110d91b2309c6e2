package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.PageHeader.NO_PAGE;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.Damage;
import dev.shardleaf.core.internal.Latch;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the data page for a record, and takes pages back. Every method that returns a page returns it locked.
 *
 * <p>A batch takes the fullest page that has room, and files it when it moves on. Single rows do the same in a small
 * partition. In a large one they would all queue at the buckets and then at one page, so there each stripe of threads
 * keeps a page <i>open</i>, outside the buckets, until it is full. A stripe changes only under the latch of its page.
 */
final class Placement {
    private static final int STRIPES =
            Math.min(64, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4);

    /** Keeps the room in open pages near one percent of the partition. */
    private static final int MIN_PAGES_FOR_STRIPES = 64 * STRIPES;

    /** How many doubtful pages are worth a look when the only other choice is to report that memory is full. */
    private static final int LAST_RESORT_CANDIDATES = 256;

    private final PageOwner owner;
    private final PagePool pool;
    private final Buckets buckets;
    private volatile @Nullable AtomicIntegerArray openPageIds;

    Placement(PageOwner owner) {
        this.owner = owner;
        this.pool = owner.pool();
        this.buckets = new Buckets(pool);
    }

    /** Returns a page with room for the record, which is the caller's until {@link #giveBack}. */
    int take(int recordBytes) {
        int pageId = takeFromBuckets(recordBytes, 1);
        if (pageId != NO_PAGE) {
            return pageId;
        }
        try {
            return allocate();
        } catch (OutOfPagesException e) {
            fileOpenPages();
            pageId = takeFromBuckets(recordBytes, LAST_RESORT_CANDIDATES);
            if (pageId == NO_PAGE) {
                throw e;
            }
            return pageId;
        }
    }

    /** Like {@link #take}, for a single row. */
    int takeForOne(int recordBytes) {
        AtomicIntegerArray open = openPageIds;
        if (open == null) {
            return take(recordBytes);
        }
        int stripe = (int) Thread.currentThread().getId() & (STRIPES - 1);
        int pageId = lockOpenPage(open, stripe);
        if (pageId != NO_PAGE) {
            if (DataPage.room(pool.address(pageId)) >= recordBytes) {
                return pageId;
            }
            close(open, pageId);
            giveBack(pageId);
        }
        pageId = take(recordBytes);
        if (open.compareAndSet(stripe, NO_PAGE, pageId)) {
            Buckets.markOpen(pool.address(pageId), stripe);
        }
        return pageId;
    }

    /** Unlocks a page that was taken, and files or frees it unless it stays open. */
    void giveBack(int pageId) {
        long page = pool.address(pageId);
        AtomicIntegerArray open = Buckets.isOpen(page) ? openPageIds : null;
        if (DataPage.recordCount(page) == 0) {
            if (open != null) {
                close(open, pageId);
            }
            owner.freeLocked(pageId);
            return;
        }
        if (open == null) {
            buckets.file(pageId);
        }
        Latch.unlock(page);
    }

    /** Unlocks a page that has lost a record, and refiles or frees it. */
    void afterRemoval(int pageId) {
        if (Buckets.isOpen(pool.address(pageId))) {
            giveBack(pageId);
        } else if (buckets.refile(pageId)) {
            owner.freeLocked(pageId);
        } else {
            Latch.unlock(pool.address(pageId));
        }
    }

    /** Checks the buckets, and passes every data page to {@code verifyPage}. Writers must be stopped. */
    void verify(IntConsumer verifyPage) {
        buckets.verify(verifyPage);
        AtomicIntegerArray open = openPageIds;
        for (int stripe = 0; open != null && stripe < STRIPES; stripe++) {
            int pageId = open.get(stripe);
            if (pageId != NO_PAGE) {
                verifyPage.accept(pageId);
                Damage.check(Buckets.stripeOf(pool.address(pageId)) == stripe, "a page is not marked as open", pageId);
            }
        }
    }

    private int allocate() {
        if (openPageIds == null && owner.pagesInUse() >= MIN_PAGES_FOR_STRIPES) {
            startStripes();
        }
        int pageId = owner.allocateLocked(PageHeader.DATA);
        DataPage.format(pool.address(pageId), pool.pageSize());
        Buckets.markTaken(pool.address(pageId));
        return pageId;
    }

    private synchronized void startStripes() {
        if (openPageIds == null) {
            openPageIds = new AtomicIntegerArray(STRIPES);
        }
    }

    private int takeFromBuckets(int recordBytes, int candidates) {
        for (int pageId; (pageId = buckets.take(recordBytes, candidates)) != NO_PAGE; giveBack(pageId)) {
            Latch.lock(pool.address(pageId));
            if (DataPage.room(pool.address(pageId)) >= recordBytes) {
                return pageId;
            }
        }
        return NO_PAGE;
    }

    private int lockOpenPage(AtomicIntegerArray open, int stripe) {
        int pageId = open.get(stripe);
        if (pageId == NO_PAGE) {
            return NO_PAGE;
        }
        Latch.lock(pool.address(pageId));
        if (open.get(stripe) == pageId) {
            return pageId;
        }
        Latch.unlockUnchanged(pool.address(pageId));
        return NO_PAGE;
    }

    private void close(AtomicIntegerArray open, int pageId) {
        open.set(Buckets.stripeOf(pool.address(pageId)), NO_PAGE);
        Buckets.markTaken(pool.address(pageId));
    }

    private void fileOpenPages() {
        AtomicIntegerArray open = openPageIds;
        for (int stripe = 0; open != null && stripe < STRIPES; stripe++) {
            int pageId = lockOpenPage(open, stripe);
            if (pageId != NO_PAGE) {
                close(open, pageId);
                giveBack(pageId);
            }
        }
    }
}
