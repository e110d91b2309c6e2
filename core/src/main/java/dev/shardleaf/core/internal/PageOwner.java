package dev.shardleaf.core.internal;

import static dev.shardleaf.core.internal.PageHeader.NO_PAGE;

import dev.shardleaf.core.OutOfPagesException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one partition, shared by its rows and its index. Thread-safe.
 *
 * <p>Pages in use are chained through their headers, so that all can be released without reading a row. Empty ones
 * wait in the reuse bucket, as spares. They come from the pool in extents that double up to 64 pages and never pass an
 * eighth of the pages in use, and the pool calls them in before it reports that it is full.
 */
public final class PageOwner {
    static final int MAX_EXTENT_PAGES = 64;

    private final PagePool pool;
    private final int id;
    private final int purpose;

    // Guarded by this.
    private final int[] pagesByKind = new int[PageHeader.KINDS];
    private int firstInUse = NO_PAGE;
    private int lastInUse = NO_PAGE;
    private int hand = NO_PAGE;
    private int firstSpare = NO_PAGE;
    private int pagesInUse;
    private int sparePages;
    private int gatheredPages;
    private boolean listedWithPool;

    private boolean evictable;

    // For the only writer.
    private boolean makesRoom;
    private @Nullable PageOwner reserve;

    public PageOwner(PagePool pool) {
        this(pool, PageHeader.FREE);
    }

    /** Creates an owner whose pages all count as one kind in statistics, however they are laid out. */
    public PageOwner(PagePool pool, int purpose) {
        this.purpose = purpose;
        this.makesRoom = purpose != PageHeader.OLD_VERSIONS;
        this.pool = pool;
        this.id = purpose == PageHeader.OLD_VERSIONS ? pool.newPassingOwnerId() : pool.newOwnerId();
    }

    public PagePool pool() {
        return pool;
    }

    public int id() {
        return id;
    }

    /** Returns whether the page is this owner's and of this kind. A reader must validate the answer. */
    public boolean holds(long page, int kind) {
        return PageHeader.kind(page) == kind && PageHeader.ownerId(page) == id;
    }

    /**
     * Returns the id of a page that is locked, and garbage past its header. If none is free it compacts, which may move any
     * row whose entry is not reserved; so the caller must hold no latch. An owner of old versions never makes room, because
     * that may itself have old versions to save.
     *
     * @throws OutOfPagesException if no page is free anywhere in the pool
     */
    public int allocateLocked(int kind) {
        return allocateLocked(kind, 1);
    }

    /** The same, for the first of so many pages that are of no use without each other. */
    public int allocateLocked(int kind, int pages) {
        pool.runAllocationHook();
        int pageId = takeSpare(kind);
        while (pageId == NO_PAGE) {
            boolean reclaimed = drawOnReserve() || pool.reclaimSpares() || (makesRoom && pool.makeRoom(pages));
            pageId = takeSpare(kind);
            if (pageId == NO_PAGE && !reclaimed) {
                throw pool.full();
            }
        }
        return lockAs(pageId, kind);
    }

    /** Sets whether an allocation that finds no page makes room, or just throws. It is for an owner's only writer. */
    public void setMakesRoom(boolean whenFull) {
        makesRoom = whenFull;
    }

    /** Sets another owner whose gathered spares this one may take when the pool has none. It is for an owner's only writer. */
    public void setReserve(@Nullable PageOwner gatherer) {
        reserve = gatherer;
    }

    /** Sets whether eviction could free the pages in use. */
    public synchronized void setEvictable(boolean isEvictable) {
        if (evictable != isEvictable) {
            pool.countInUse(evictable, -pagesInUse);
            pool.countInUse(isEvictable, pagesInUse);
            evictable = isEvictable;
        }
    }

    /**
     * Takes free pages until there are this many spares, if it can, and returns how many there are. The pool cannot call them in
     * before {@link #stopGathering}, so a long row gets its pages however fast others would take them.
     */
    public synchronized int gatherSpares(int wanted) {
        gatheredPages = wanted;
        while (sparePages < wanted && takeExtent(wanted - sparePages)) {}
        return sparePages;
    }

    public synchronized void stopGathering() {
        gatheredPages = 0;
    }

    /** Returns whether any id is that of a page in use here. The caller is the only writer. */
    public boolean isInUse(int pageId) {
        return pool.ownerInsideGate(pageId) == id;
    }

    /** Returns the next newer page in use or, after the newest, the oldest. */
    public synchronized int pageAfter(int pageId) {
        int newerId = PageHeader.previous(pool.address(pageId));
        return newerId != NO_PAGE ? newerId : lastInUse;
    }

    /** Returns where a sweep of the pages has got to. If that page is freed, the hand moves on to the one after it. */
    public synchronized int hand() {
        return hand != NO_PAGE ? hand : lastInUse;
    }

    public synchronized void moveHand(int pageId) {
        hand = pageId;
    }

    /** Like {@link #allocateLocked}, for a page that is not {@linkplain PagePool#isDraining draining}. There may be none. */
    public int allocateLowLocked(int kind) {
        FreePages.Run run = pool.freePages().take(1, pool.lastKeptId());
        return run.pages() == 0 ? NO_PAGE : useLocked(run.firstId(), kind);
    }

    /** Makes the pages of an owner that no one is using this one's own. */
    public void adopt(PageOwner other) {
        other.returnSpares();
        for (int pageId; (pageId = other.firstInUse) != NO_PAGE; ) {
            synchronized (other) {
                other.unlinkInUse(pageId, PageHeader.countedKind(pool.address(pageId)));
            }
            useLocked(pageId, PageHeader.kind(pool.address(pageId)));
            Latch.unlock(pool.address(pageId));
        }
    }

    /** Unlocks and frees a page that the caller has locked. */
    public void freeLocked(int pageId) {
        int countedKind = PageHeader.countedKind(pool.address(pageId));
        retireLocked(pool.address(pageId));
        synchronized (this) {
            unlinkInUse(pageId, countedKind);
            pushSpare(pageId);
            if (sparePages > gatheredPages + Math.min(pagesInUse / 8, 2 * MAX_EXTENT_PAGES)
                    || pool.isDraining(pageId)) {
                returnSpares();
            } else {
                listWithPool();
            }
        }
    }

    /** Locks and frees a page. */
    public void free(int pageId) {
        Latch.lock(pool.address(pageId));
        freeLocked(pageId);
    }

    /** Frees every page. No writer may be at work; readers may, and will fail to validate. */
    public void releaseAll() {
        // Every version must change before any page is reused, or a reader could step from a parent that still
        // validates into a child that has become someone else's page. This waits for latches, so it is done outside the
        // monitor.
        for (int pageId = firstInUse; pageId != NO_PAGE; pageId = PageHeader.next(pool.address(pageId))) {
            Latch.lock(pool.address(pageId));
            retireLocked(pool.address(pageId));
        }
        synchronized (this) {
            pool.freePages().giveBackChain(firstInUse);
            for (int kind = 0; kind < pagesByKind.length; kind++) {
                count(kind, -pagesByKind[kind]);
            }
            firstInUse = NO_PAGE;
            lastInUse = NO_PAGE;
            hand = NO_PAGE;
            returnSpares();
        }
    }

    /** Empties the reuse bucket into the pool, and returns whether it held anything. */
    public synchronized boolean returnSpares() {
        boolean any = sparePages > 0;
        pool.freePages().giveBackChain(firstSpare);
        firstSpare = NO_PAGE;
        sparePages = 0;
        if (listedWithPool) {
            pool.ownersWithSpares().remove(this);
            listedWithPool = false;
        }
        return any;
    }

    /** Checks the chains, and that the structures reach exactly the pages in use. Writers must be stopped. */
    public synchronized void verify(long pagesReached) {
        Damage.check(pagesInUse == pagesReached, "pages that nothing reaches", pagesInUse - pagesReached);
        int[] found = new int[PageHeader.KINDS];
        int previousId = NO_PAGE;
        int pageId = firstInUse;
        for (int i = 0; i < pagesInUse; i++) {
            Damage.check(pool.exists(pageId), "a chain of pages breaks after page", previousId);
            long page = pool.address(pageId);
            Damage.check(PageHeader.ownerId(page) == id, "a page has another owner", pageId);
            Damage.check(PageHeader.previous(page) == previousId, "a page's back link is wrong", pageId);
            found[PageHeader.countedKind(page)]++;
            previousId = pageId;
            pageId = PageHeader.next(page);
        }
        Damage.check(pageId == NO_PAGE, "a chain of pages runs on to page", pageId);
        Damage.check(lastInUse == previousId, "a chain of pages does not end with page", lastInUse);
        int miscounted = Arrays.mismatch(found, pagesByKind);
        Damage.check(miscounted < 0, "the count of pages is wrong for kind", miscounted);
    }

    public synchronized int pagesInUse() {
        return pagesInUse;
    }

    /** Adds the pages in use to an array that has a place for each kind. */
    public synchronized void addPagesByKind(long[] totals) {
        for (int kind = 0; kind < pagesByKind.length; kind++) {
            totals[kind] += pagesByKind[kind];
        }
    }

    /** Like {@link #returnSpares}, unless they are being gathered. */
    synchronized boolean yieldSpares() {
        return gatheredPages == 0 && returnSpares();
    }

    synchronized boolean hasGatheredSpares() {
        return gatheredPages > 0 && sparePages > 0;
    }

    synchronized int sparePages() {
        return sparePages;
    }

    /** Starts to use a page that the caller has taken from the pool. */
    int useLocked(int pageId, int kind) {
        synchronized (this) {
            linkInUse(pageId, kind);
        }
        return lockAs(pageId, kind);
    }

    private int lockAs(int pageId, int kind) {
        long page = pool.address(pageId);
        Latch.lock(page);
        PageHeader.stamp(page, id, kind, countedAs(kind));
        return pageId;
    }

    private static void retireLocked(long page) {
        PageHeader.stamp(page, 0, PageHeader.FREE, PageHeader.FREE);
        Latch.unlock(page);
    }

    private synchronized int takeSpare(int kind) {
        if (sparePages == 0) {
            takeExtent(Integer.highestOneBit(Math.max(1, Math.min(pagesInUse / 8, MAX_EXTENT_PAGES))));
        }
        int pageId = popSpare();
        if (pageId != NO_PAGE) {
            linkInUse(pageId, kind);
        }
        return pageId;
    }

    private synchronized int popSpare() {
        int pageId = firstSpare;
        if (pageId != NO_PAGE) {
            firstSpare = PageHeader.next(pool.address(pageId));
            sparePages--;
        }
        return pageId;
    }

    private boolean drawOnReserve() {
        int pageId = reserve == null ? NO_PAGE : reserve.popSpare();
        if (pageId != NO_PAGE) {
            synchronized (this) {
                listWithPool();
                pushSpare(pageId);
            }
        }
        return pageId != NO_PAGE;
    }

    private boolean takeExtent(int wanted) {
        if (wanted > 1 || gatheredPages > 0) {
            listWithPool(); // First, so that no spare is ever out of the pool's sight.
        }
        FreePages.Run extent = pool.freePages().take(wanted, Integer.MAX_VALUE);
        for (int i = extent.pages() - 1; i >= 0; i--) {
            pushSpare(extent.firstId() + i);
        }
        return extent.pages() > 0;
    }

    private void listWithPool() {
        if (!listedWithPool) {
            pool.ownersWithSpares().add(this);
            listedWithPool = true;
        }
    }

    private void pushSpare(int pageId) {
        PageHeader.setNext(pool.address(pageId), firstSpare);
        firstSpare = pageId;
        sparePages++;
    }

    private void linkInUse(int pageId, int kind) {
        PageHeader.setPrevious(pool.address(pageId), NO_PAGE);
        PageHeader.setNext(pool.address(pageId), firstInUse);
        if (firstInUse != NO_PAGE) {
            PageHeader.setPrevious(pool.address(firstInUse), pageId);
        } else {
            lastInUse = pageId;
        }
        firstInUse = pageId;
        count(countedAs(kind), 1);
    }

    private void unlinkInUse(int pageId, int countedKind) {
        int previousId = PageHeader.previous(pool.address(pageId));
        int nextId = PageHeader.next(pool.address(pageId));
        if (previousId == NO_PAGE) {
            firstInUse = nextId;
        } else {
            PageHeader.setNext(pool.address(previousId), nextId);
        }
        if (nextId != NO_PAGE) {
            PageHeader.setPrevious(pool.address(nextId), previousId);
        } else {
            lastInUse = previousId;
        }
        if (hand == pageId) {
            hand = previousId;
        }
        count(countedKind, -1);
    }

    private int countedAs(int kind) {
        return purpose == PageHeader.FREE ? kind : purpose;
    }

    private void count(int countedKind, int pages) {
        if (pages != 0) {
            pagesInUse += pages;
            pagesByKind[countedKind] += pages;
            pool.countKind(countedKind, pages);
            pool.countInUse(evictable, pages);
        }
    }
}
