package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

/**
 * An owner's reuse bucket: the empty pages that it has taken from the pool, stacked through their headers. Whenever the owner's monitor,
 * which guards this, is free and there are any, the pool has the owner on a list, so that it can call them in.
 */
final class SparePages {
    private final PageOwner owner;
    private final PagePool pool;
    private int top = NO_PAGE;
    private int size;
    private boolean listed;

    /** How many the owner wants to keep from the pool for now. */
    private int gathering;

    SparePages(PageOwner owner, PagePool pool) {
        this.owner = owner;
        this.pool = pool;
    }

    int size() {
        return size;
    }

    boolean isGathering() {
        return gathering > 0;
    }

    /** Takes free pages until there are this many, if it can. With 0, the gathering ends. */
    void gather(int wanted) {
        gathering = wanted;
        while (size < wanted && takeExtent(wanted - size)) {}
    }

    /** Takes a page out, after a new extent if there is none. Returns no page if the pool has none either. */
    int take(int pagesInUse) {
        if (size == 0) {
            takeExtent(Integer.highestOneBit(Math.max(1, Math.min(pagesInUse / 8, Extent.MAX_PAGES))));
        }
        return pop();
    }

    int pop() {
        int pageId = top;
        if (pageId != NO_PAGE) {
            top = PageHeader.next(pool.address(pageId));
            size--;
        }
        return pageId;
    }

    void add(int pageId) {
        list();
        push(pageId);
    }

    /** Takes a page that has been freed. If that makes too many, or its chunk is to be emptied, all go back to the pool. */
    void addFreed(int pageId, int pagesInUse) {
        push(pageId);
        if (size > gathering + Math.min(pagesInUse / 8, 2 * Extent.MAX_PAGES) || pool.isDraining(pageId)) {
            giveBack();
        } else {
            list();
        }
    }

    /** Gives every page back to the pool, and returns whether there was any. */
    boolean giveBack() {
        boolean any = size > 0;
        pool.freePages().giveBackChain(top);
        top = NO_PAGE;
        size = 0;
        if (listed) {
            pool.ownersWithSpares().remove(owner);
            listed = false;
        }
        return any;
    }

    private boolean takeExtent(int wanted) {
        if (wanted > 1 || isGathering()) { // Any other page is taken out again at once.
            list(); // First, so that no spare is ever out of the pool's sight.
        }
        FreePages.Run extent = pool.freePages().take(wanted, Integer.MAX_VALUE);
        for (int i = extent.pages() - 1; i >= 0; i--) {
            push(extent.firstId() + i);
        }
        return extent.pages() > 0;
    }

    private void list() {
        if (!listed) {
            pool.ownersWithSpares().add(owner);
            listed = true;
        }
    }

    private void push(int pageId) {
        PageHeader.setNext(pool.address(pageId), top);
        top = pageId;
        size++;
    }
}
