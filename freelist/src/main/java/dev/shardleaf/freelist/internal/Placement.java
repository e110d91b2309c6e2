package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.Extent;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a heap's data pages, and takes them back. Every method that returns a page returns it locked, and <i>taken</i>:
 * it is the caller's alone to add rows to, until {@link #giveBack}. Thread-safe.
 */
final class Placement {
    /** How many pages to try for a group in the bucket whose pages may or may not fit it. Finding none may cost a fresh page. */
    static final int GROUP_CANDIDATES = 8;

    /** The same, when the only other choice is to report that memory is full. */
    private static final int LAST_RESORT_CANDIDATES = 256;

    /** Keeping groups whole may leave one part in this many of a heap unused. */
    private static final int TOLERATED_WASTE = 8;

    /** How far either way a moved row looks for a neighbouring page. */
    private static final int NEARBY_PAGES = 4;

    final FreeSpaceBuckets buckets;

    private final PageOwner owner;
    private final PagePool pool;
    private int keptBytes;
    private volatile @Nullable OpenPages openPages;

    Placement(PageOwner owner, double fillFactor) {
        this.owner = owner;
        this.pool = owner.pool();
        this.buckets = new FreeSpaceBuckets(pool);
        setFillFactor(fillFactor);
    }

    void setFillFactor(double fillFactor) {
        keptBytes = (int) Math.round((1 - fillFactor) * DataPage.maxRecordBytes(pool.pageSize()));
    }

    /** Returns the room that a fresh page has for new rows. */
    int freshRoom() {
        return DataPage.maxRecordBytes(pool.pageSize()) - keptBytes;
    }

    long pagesFor(long bytes) {
        return (bytes + freshRoom() - 1) / freshRoom();
    }

    /** Returns whether holes, beyond one page's worth, have passed the share that keeping groups whole may cost. */
    boolean isWasteful() {
        return buckets.roomBytes() - freshRoom() > (long) buckets.pages() * freshRoom() / TOLERATED_WASTE;
    }

    /** Takes one of the fullest pages that have this room, if any does. */
    int takeFullest(int room, int candidates) {
        for (int pageId; (pageId = buckets.takeFullest(room, candidates)) != NO_PAGE; giveBack(pageId)) {
            Latch.lock(pool.address(pageId));
            if (DataPage.hasRoom(pool.address(pageId), room)) {
                return pageId;
            }
        }
        return NO_PAGE;
    }

    /** Takes one of the emptiest pages, if it has this room. */
    int takeEmptiest(int room) {
        int pageId = buckets.takeEmptiest();
        if (pageId == NO_PAGE) {
            return NO_PAGE;
        }
        Latch.lock(pool.address(pageId));
        if (DataPage.hasRoom(pool.address(pageId), room)) {
            return pageId;
        }
        giveBack(pageId);
        return NO_PAGE;
    }

    /** Takes the page with this id, which may be any number, if it belongs to this heap, is in a bucket and has this room. */
    int takeIfFiled(int pageId, int room) {
        if (!pool.exists(pageId) || !isOursWithRoom(pool.address(pageId), room)) {
            return NO_PAGE;
        }
        long page = pool.address(pageId);
        Latch.lock(page);
        if (isOursWithRoom(page, room) && buckets.takeIfFiled(page)) {
            return pageId;
        }
        Latch.unlockUnchanged(page);
        return NO_PAGE;
    }

    /** Takes a new page or, if memory is full, any that has room for the record. */
    int takeFresh(int recordBytes) {
        noteGrowth();
        try {
            return format(owner.allocateLocked(PageHeader.DATA));
        } catch (OutOfPagesException e) {
            fileOpenPages();
            int pageId = takeFullest(recordBytes, LAST_RESORT_CANDIDATES);
            if (pageId == NO_PAGE) {
                throw e;
            }
            return pageId;
        }
    }

    /** Takes an extent's next pages, which it must have, and returns the id of the first. */
    int takeFresh(Extent extent, int pages) {
        noteGrowth();
        int firstId = extent.useLocked(owner, PageHeader.DATA, pages);
        formatAll(firstId, pages);
        return firstId;
    }

    /** Takes a new page outside the chunks that are being drained, if one is free. */
    int takeLow() {
        int pageId = owner.allocateLowLocked(PageHeader.DATA);
        return pageId == NO_PAGE ? NO_PAGE : format(pageId);
    }

    /** Returns the page that {@link #takeForOne} would try first, if any, without taking it. */
    int peekOpenPage() {
        OpenPages open = openPages;
        return open == null ? NO_PAGE : open.peek(open.stripeOfThread());
    }

    /** Takes a page for a single row. */
    int takeForOne(int recordBytes) {
        OpenPages open = openPages;
        int stripe = open == null ? 0 : open.stripeOfThread();
        int pageId = open == null ? NO_PAGE : open.lock(stripe);
        if (pageId != NO_PAGE) {
            if (DataPage.hasRoom(pool.address(pageId), recordBytes)) {
                return pageId;
            }
            fileOpenPage(pageId);
        }
        pageId = takeFullest(recordBytes, 1);
        if (pageId == NO_PAGE) {
            pageId = takeFresh(recordBytes);
        }
        if (open != null) {
            open.offer(stripe, pageId);
        }
        return pageId;
    }

    /** Takes a page for a row that has outgrown {@code homeId}: a neighbour if one has room. */
    int takeNear(int homeId, int recordBytes) {
        for (int distance = 1; distance <= NEARBY_PAGES; distance++) {
            int pageId = takeIfFiled(homeId + distance, recordBytes);
            pageId = pageId != NO_PAGE ? pageId : takeIfFiled(homeId - distance, recordBytes);
            if (pageId != NO_PAGE) {
                return pageId;
            }
        }
        return takeForOne(recordBytes);
    }

    /** Unlocks a page that was taken, and files or frees it unless it stays open. */
    void giveBack(int pageId) {
        long page = pool.address(pageId);
        OpenPages open = FreeSpaceBuckets.isOpen(page) ? openPages : null;
        if (DataPage.recordCount(page) == 0) {
            if (open != null) {
                open.close(pageId);
            }
            owner.freeLocked(pageId);
            return;
        }
        DataPage.reviewFill(page, pool.pageSize());
        if (open == null) {
            buckets.file(pageId);
        }
        Latch.unlock(page);
    }

    /** Gives back some consecutive pages, but for one. */
    void giveBackAllBut(int firstId, int pages, int keptId) {
        for (int pageId = firstId; pageId < firstId + pages; pageId++) {
            if (pageId != keptId) {
                giveBack(pageId);
            }
        }
    }

    /** Unlocks a page, taken or not, whose records have shrunk or grown, and refiles or frees it. */
    void afterChange(int pageId) {
        long page = pool.address(pageId);
        if (FreeSpaceBuckets.isOpen(page)) {
            giveBack(pageId);
            return;
        }
        DataPage.reviewFill(page, pool.pageSize());
        if (buckets.refile(pageId)) {
            owner.freeLocked(pageId);
        } else {
            Latch.unlock(page);
        }
    }

    void fileOpenPages() {
        OpenPages open = openPages;
        for (int stripe = 0; open != null && stripe < OpenPages.STRIPES; stripe++) {
            int pageId = open.lock(stripe);
            if (pageId != NO_PAGE) {
                fileOpenPage(pageId);
            }
        }
    }

    /** Checks the buckets, and passes every data page to {@code verifyPage}. Writers must be stopped. */
    void verify(IntConsumer verifyPage) {
        buckets.verify(verifyPage);
        OpenPages open = openPages;
        if (open != null) {
            open.verify(verifyPage);
        }
    }

    private void fileOpenPage(int pageId) {
        Objects.requireNonNull(openPages).close(pageId);
        giveBack(pageId);
    }

    private boolean isOursWithRoom(long page, int room) {
        return owner.holds(page, PageHeader.DATA) && DataPage.room(page) >= room;
    }

    private void noteGrowth() {
        int pages = owner.pagesInUse();
        if (pages >= OpenPages.MIN_HEAP_PAGES) {
            startOpenPages().noteHeapPages(pages);
        }
    }

    private void formatAll(int firstId, int pages) {
        for (int pageId = firstId; pageId < firstId + pages; pageId++) {
            format(pageId);
        }
    }

    private int format(int pageId) {
        DataPage.format(pool.address(pageId), pool.pageSize(), keptBytes);
        FreeSpaceBuckets.markTaken(pool.address(pageId));
        return pageId;
    }

    private synchronized OpenPages startOpenPages() {
        if (openPages == null) {
            openPages = new OpenPages(pool);
        }
        return openPages;
    }
}
