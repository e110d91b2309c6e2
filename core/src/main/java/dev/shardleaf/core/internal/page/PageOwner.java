package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.alert.Damage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one partition, shared by its rows and its index. Thread-safe.
 *
 * <p>Pages in use are in a {@link PageChain}, so that all can be released without reading a row. Empty ones wait as {@link SparePages}.
 * Those come from the pool in extents that double up to 64 pages and never pass an eighth of the pages in use, and the pool calls them in
 * before it reports that it is full.
 */
public final class PageOwner {
    private final PagePool pool;
    private final int id;

    /** The id as it was given out, which keeps it ours. */
    @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"})
    private final Integer heldId;

    /** The kind that every page counts as, or {@link PageHeader#FREE} if each counts as its own. */
    private final int purpose;

    // Guarded by this.
    private final int[] pagesByKind = new int[PageHeader.KINDS];
    private final PageChain inUse;
    private final SparePages spares;
    private int pagesInUse;
    private boolean evictable;

    /** It counts the pages in use, and the {@link #credit}. */
    private volatile @Nullable PageBudget budget;

    /** Pages that the budget has granted, and that are not in use yet. */
    private int credit;

    private boolean gathers;

    // For the only writer.
    private boolean makesRoom;
    private boolean overdraws;
    private @Nullable PageOwner reserve;

    /** Whether this is a {@linkplain #newReserve reserve} that no owner is drawing on. */
    private volatile boolean isIdleReserve;

    public PageOwner(PagePool pool) {
        this(pool, PageHeader.FREE);
    }

    /** Returns an owner that only gathers spares, for others to {@linkplain #setReserve draw on} once their writer has its locks. */
    public static PageOwner newReserve(PagePool pool) {
        PageOwner reserve = new PageOwner(pool);
        reserve.isIdleReserve = true;
        return reserve;
    }

    public boolean isIdleReserve() {
        return isIdleReserve;
    }

    /** Creates an owner whose pages all count as one kind in statistics, however they are laid out. */
    public PageOwner(PagePool pool, int purpose) {
        this.pool = pool;
        this.heldId = purpose == PageHeader.OLD_VERSIONS
                ? pool.ownerIds().takePassing()
                : pool.ownerIds().take();
        this.id = heldId;
        this.purpose = purpose;
        this.inUse = new PageChain(pool);
        this.spares = new SparePages(this, pool);
        this.makesRoom = purpose != PageHeader.OLD_VERSIONS;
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
     * Returns the id of a page that is locked, and garbage past its header. The caller must hold no latch.
     *
     * @throws OutOfPagesException if no page is free anywhere in the pool, or the budget has none left
     */
    public int allocateLocked(int kind) {
        return allocateLocked(kind, 1);
    }

    /** The same, for the first of so many pages that are of no use without each other. */
    public int allocateLocked(int kind, int pages) {
        pool.runAllocationHook(1);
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

    /** Like {@link #allocateLocked}, for a page that is not {@linkplain PagePool#isDraining draining}. There may be none. */
    public int allocateLowLocked(int kind) {
        FreePages.Run run = pool.freePages().take(1, pool.lastKeptId());
        return run.pages() == 0 ? NO_PAGE : useLocked(run.firstId(), 1, kind);
    }

    /** Makes the pages of an owner that no one is using this one's own. */
    public void adopt(PageOwner other) {
        other.returnSpares();
        for (int pageId; (pageId = other.inUse.newest()) != NO_PAGE; ) {
            synchronized (other) {
                other.unlinkInUse(pageId, PageHeader.countedKind(pool.address(pageId)));
            }
            useLocked(pageId, 1, PageHeader.kind(pool.address(pageId)));
            Latch.unlock(pool.address(pageId));
        }
    }

    /** Unlocks and frees a page that the caller has locked. */
    public void freeLocked(int pageId) {
        int countedKind = PageHeader.countedKind(pool.address(pageId));
        retireLocked(pool.address(pageId));
        synchronized (this) {
            unlinkInUse(pageId, countedKind);
            spares.addFreed(pageId, pagesInUse);
        }
    }

    /** Locks and frees a page. */
    public void free(int pageId) {
        Latch.lock(pool.address(pageId));
        freeLocked(pageId);
    }

    /** Frees every page. The caller is the only writer. Readers may be at work, and will fail to validate. */
    public void releaseAll() {
        // Every version must change before any page is reused, or a reader could step from a parent that still
        // validates into a child that has become someone else's page. This waits for latches, so it is done outside the
        // monitor.
        for (int pageId = inUse.newest(); pageId != NO_PAGE; pageId = PageHeader.next(pool.address(pageId))) {
            Latch.lock(pool.address(pageId));
            retireLocked(pool.address(pageId));
        }
        synchronized (this) {
            inUse.giveBack();
            for (int kind = 0; kind < pagesByKind.length; kind++) {
                count(kind, -pagesByKind[kind]);
            }
            spares.giveBack();
        }
    }

    /** Sets whether an allocation that finds no page asks the pool to {@linkplain PagePool#makeRoom make room}, or just throws. */
    public void setMakesRoom(boolean whenFull) {
        makesRoom = whenFull;
    }

    /** Sets whether allocations may pass the limit of the budget. It is for an only writer, who frees as much afterwards. */
    public void setOverdraws(boolean mayPass) {
        overdraws = mayPass;
    }

    /** Sets another owner whose gathered spares this one may take when the pool has none. It is for an owner's only writer. */
    public void setReserve(@Nullable PageOwner gatherer) {
        PageOwner affected = gatherer != null ? gatherer : reserve;
        if (affected != null) {
            affected.isIdleReserve = gatherer == null;
        }
        reserve = gatherer;
    }

    /**
     * Takes free pages until there are this many spares, if it can, and returns how many there are. The pool cannot call them in
     * before {@link #stopGathering}, so a long row gets its pages however fast others would take them. The same holds for its budget.
     */
    public synchronized int gatherSpares(int wanted) {
        PageBudget own = budget;
        gathers = wanted > 0;
        if (own != null && credit > wanted) {
            own.add(wanted - credit);
            credit = wanted;
        } else if (own != null) {
            credit += own.take(wanted - credit);
        }
        int allowed = own == null ? wanted : credit;
        spares.gather(allowed);
        return own == null ? spares.size() : Math.min(spares.size(), credit);
    }

    /** Returns whether it is the budget that has kept {@link #gatherSpares} from so many pages. */
    public synchronized boolean lacksBudgetFor(int pages) {
        return budget != null && credit < pages;
    }

    public void stopGathering() {
        gatherSpares(0);
    }

    /** Empties the reuse bucket into the pool, and returns whether it held anything. */
    public synchronized boolean returnSpares() {
        return spares.giveBack();
    }

    /** Returns whether any id is that of a page in use here. The caller is the only writer. */
    public boolean isInUse(int pageId) {
        return pool.ownerInsideGate(pageId) == id;
    }

    /** Returns the page in use that was taken last, if any. */
    public synchronized int newestPage() {
        return inUse.newest();
    }

    /** Returns the page in use that was taken before this one, if any. */
    public synchronized int olderPage(int pageId) {
        return PageHeader.next(pool.address(pageId));
    }

    /** Returns the next newer page in use or, after the newest, the oldest. */
    public synchronized int pageAfter(int pageId) {
        return inUse.after(pageId);
    }

    /** Returns where a sweep of the pages has got to. If that page is freed, the hand moves on to the one after it. */
    public synchronized int hand() {
        return inUse.hand();
    }

    public synchronized void moveHand(int pageId) {
        inUse.moveHand(pageId);
    }

    /** Sets whether eviction could free the pages in use. */
    public synchronized void setEvictable(boolean isEvictable) {
        if (evictable != isEvictable) {
            pool.counts().changeSides(isEvictable, pagesInUse);
            evictable = isEvictable;
        }
    }

    /** Has another budget count the pages in use, or none. They may take it past its limit. */
    public synchronized void setBudget(@Nullable PageBudget next) {
        if (next != budget) {
            charge(-pagesInUse - credit);
            credit = 0;
            budget = next;
            charge(pagesInUse);
        }
    }

    /** Returns whether pages must be allocated one by one, because a limit has to be asked about each. */
    boolean isLimited() {
        PageBudget own = budget;
        return own != null && own.isLimited();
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

    /** Checks the chain, and that the structures reach exactly the pages in use. Writers must be stopped. */
    public synchronized void verify(long pagesReached) {
        Damage.check(pagesInUse == pagesReached, "pages that nothing reaches", pagesInUse - pagesReached);
        int[] found = new int[PageHeader.KINDS];
        inUse.verify(pagesInUse, pageId -> {
            Damage.check(PageHeader.ownerId(pool.address(pageId)) == id, "a page has another owner", pageId);
            found[PageHeader.countedKind(pool.address(pageId))]++;
        });
        int miscounted = Arrays.mismatch(found, pagesByKind);
        Damage.check(miscounted < 0, "the count of pages is wrong for kind", miscounted);
    }

    /** Like {@link #returnSpares}, unless they are being gathered. */
    synchronized boolean yieldSpares() {
        return !spares.isGathering() && spares.giveBack();
    }

    synchronized int sparePages() {
        return spares.size();
    }

    /** Starts to use some consecutive pages that the caller has taken from the pool, and returns the id of the first. */
    int useLocked(int firstId, int pages, int kind) {
        linkInUse(firstId, pages, kind);
        lockAllAs(firstId, pages, kind);
        return firstId;
    }

    private void lockAllAs(int firstId, int pages, int kind) {
        for (int pageId = firstId; pageId < firstId + pages; pageId++) {
            lockAs(pageId, kind);
        }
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
        PageBudget own = budget;
        if (own != null && !overdraws && credit == 0 && (credit = own.take(1)) == 0) {
            throw own.full();
        }
        try {
            int pageId = spares.take(pagesInUse);
            if (pageId != NO_PAGE) {
                linkInUse(pageId, 1, kind);
            }
            return pageId;
        } finally {
            if (!gathers) {
                charge(-credit);
                credit = 0;
            }
        }
    }

    private void charge(long pages) {
        PageBudget own = budget;
        if (own != null && pages != 0) {
            own.add(pages);
        }
    }

    private synchronized int popSpare() {
        return spares.pop();
    }

    private boolean drawOnReserve() {
        int pageId = reserve == null ? NO_PAGE : reserve.popSpare();
        if (pageId != NO_PAGE) {
            synchronized (this) {
                spares.add(pageId);
            }
        }
        return pageId != NO_PAGE;
    }

    private synchronized void linkInUse(int firstId, int pages, int kind) {
        inUse.addAll(firstId, pages);
        count(countedAs(kind), pages);
    }

    private void unlinkInUse(int pageId, int countedKind) {
        inUse.remove(pageId);
        count(countedKind, -1);
    }

    private int countedAs(int kind) {
        return purpose == PageHeader.FREE ? kind : purpose;
    }

    private void count(int countedKind, int pages) {
        if (pages != 0) {
            int credited = Math.max(0, Math.min(credit, pages));
            credit -= credited;
            charge(pages - credited);
            pagesInUse += pages;
            pagesByKind[countedKind] += pages;
            pool.counts().add(countedKind, evictable, pages);
        }
    }
}
