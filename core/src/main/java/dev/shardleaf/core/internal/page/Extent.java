package dev.shardleaf.core.internal.page;

/**
 * Contiguous free pages that one writer has to itself, so that what it writes lies together however many others are
 * writing. Each extent may be twice the last, up to 64 pages, and is no larger than the writer expects to need.
 * Reusable, for one thread at a time, which calls {@link #giveBack} before it leaves the write gate.
 */
public final class Extent {
    static final int MAX_PAGES = 64;

    private int nextId;
    private int endId;
    private int limitPages = 1;
    private int peakPages;

    /** Returns how many pages it has for a writer who expects to need this many. It takes none for a single page, from a full pool, or under a limit. */
    public int reserve(PageOwner owner, long expectedPages) {
        if (nextId == endId && expectedPages > 1 && !owner.isLimited()) {
            limitPages = Math.min(2 * limitPages, MAX_PAGES);
            FreePages.Run run =
                    owner.pool().freePages().take((int) Math.min(expectedPages, limitPages), Integer.MAX_VALUE);
            nextId = run.firstId();
            endId = nextId + run.pages();
            peakPages = Math.max(peakPages, run.pages());
        }
        return pages();
    }

    public int pages() {
        return endId - nextId;
    }

    /** Like {@link PageOwner#allocateLocked}, for so many of its {@link #pages}. Returns the id of the first. */
    public int useLocked(PageOwner owner, int kind, int pages) {
        owner.pool().runAllocationHook(pages);
        nextId += pages;
        return owner.useLocked(nextId - pages, pages, kind);
    }

    /** Gives the unused pages back to the pool that they came from. */
    public void giveBack(PagePool pool) {
        if (nextId < endId) {
            pool.freePages().giveBack(nextId, endId - nextId);
            nextId = endId;
        }
    }

    /** Returns the most pages that have ever been held at once. */
    public int peakPages() {
        return peakPages;
    }
}
