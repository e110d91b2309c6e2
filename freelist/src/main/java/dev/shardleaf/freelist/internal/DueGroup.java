package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.page.DeadlineTree;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowFormat;

/**
 * Finds expired rows in one group of the {@link DeadlineTree}'s pages. It goes through the <i>due</i> pages, whose earliest deadline has
 * passed, one owner at a time, and then gives the tree the new deadlines. Reusable, for one thread at a time, inside a gate.
 */
public final class DueGroup {
    private static final int PAGES = DeadlineTree.GROUP_PAGES;
    private static final int NO_OWNER = 0;

    private final PagePool pool;

    /** By position in the group: the owner of a due page that has not been handed out, and that of a parked one. */
    private final int[] dueOwners = new int[PAGES];

    private final int[] parkedOwners = new int[PAGES];
    private final int[] pageIds = new int[PAGES];
    private int pages;
    private int ownerId;
    private int group;
    private int unparkings;

    public DueGroup(PagePool pool) {
        this.pool = pool;
    }

    public void begin(int dueGroup, long now) {
        group = dueGroup;
        unparkings = pool.deadlines().unparkings();
        for (int i = 0; i < PAGES; i++) {
            dueOwners[i] = earliestDeadline(i) <= now ? ownerOf(i) : NO_OWNER;
            parkedOwners[i] = NO_OWNER;
        }
    }

    /** Moves to the due pages of the next owner, or returns false if there are none. */
    public boolean nextOwner() {
        pages = 0;
        for (int i = 0; i < PAGES; i++) {
            if (dueOwners[i] != NO_OWNER && (pages == 0 || dueOwners[i] == ownerId)) {
                ownerId = dueOwners[i];
                dueOwners[i] = NO_OWNER;
                pageIds[pages++] = group * PAGES + i;
            }
        }
        return pages > 0;
    }

    public int ownerId() {
        return ownerId;
    }

    /** Keeps the owner's pages out of later sweeps, until {@link DeadlineTree#unparkAll}. */
    public void park() {
        for (int i = 0; i < pages; i++) {
            parkedOwners[pageIds[i] % PAGES] = ownerId;
        }
    }

    /** Appends the keys of the expired rows in the owner's pages. */
    public void listExpired(RowHeap heap, long now, PageKeys out) {
        for (int i = 0; i < pages; i++) {
            out.addExpired(heap, pageIds[i], now);
        }
    }

    /** Counts the expired rows in the owner's pages. Those that have none are no longer due. */
    public int countExpired(RowHeap heap, long now) {
        int count = 0;
        for (int i = 0; i < pages; i++) {
            if (earliestDeadline(pageIds[i] % PAGES) <= now) {
                count += PageKeys.countExpired(heap, pageIds[i], now);
            }
        }
        return count;
    }

    /** Gives the tree the group's deadlines as they are now. A page that may have a new owner is not parked. */
    public void end() {
        DeadlineTree tree = pool.deadlines();
        synchronized (tree) {
            long active = RowFormat.NEVER;
            long parked = RowFormat.NEVER;
            boolean mayPark = tree.unparkings() == unparkings;
            for (int i = 0; i < PAGES; i++) {
                if (mayPark && parkedOwners[i] != NO_OWNER && parkedOwners[i] == ownerOf(i)) {
                    parked = Math.min(parked, earliestDeadline(i));
                } else {
                    active = Math.min(active, earliestDeadline(i));
                }
            }
            tree.reset(group, active, parked);
        }
    }

    /** It needs no latch, because a page's deadline falls only under the tree's monitor, and one too early does no harm. */
    private long earliestDeadline(int position) {
        return ownerOf(position) == NO_OWNER
                ? RowFormat.NEVER
                : DataPage.earliestDeadline(pool.address(group * PAGES + position));
    }

    private int ownerOf(int position) {
        return pool.ownerInsideGate(group * PAGES + position, PageHeader.DATA);
    }
}
