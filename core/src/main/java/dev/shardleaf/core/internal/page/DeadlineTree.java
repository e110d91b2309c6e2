package dev.shardleaf.core.internal.page;

import dev.shardleaf.core.internal.row.RowFormat;
import java.util.Arrays;

/**
 * Finds the pages that may hold expired rows. A data page knows its own earliest deadline, and this is a tree of minima
 * over groups of pages, so there is no record for each row. Every deadline here may be too early, but never too late.
 *
 * <p>A group has two. The <i>active</i> one is for the pages whose rows can be removed. The <i>parked</i> one is for pages
 * that were found due while their owner could not remove rows, and keeps those out of every later sweep's way.
 *
 * <p>It takes no memory until the first deadline, and then 1 to 2 bytes of heap for a page. Thread-safe; its monitor is the
 * last lock in the order.
 */
public final class DeadlineTree {
    public static final int GROUP_PAGES = 32;
    public static final int NO_GROUP = -1;

    // Node n has the children 2n and 2n + 1, and the second half of an array is the groups.
    private long[] active = {};
    private long[] parked = {};
    private Runnable onFirstDeadline = () -> {};
    private volatile long earliestActive = RowFormat.NEVER;
    private volatile int unparkings;
    private volatile boolean used;

    DeadlineTree() {}

    /** Runs {@code action} when the first deadline comes, with a page latched, or now if it has come. */
    public synchronized void whenUsed(Runnable action) {
        onFirstDeadline = action;
        if (active.length > 0) {
            action.run();
        }
    }

    /** Returns whether any row has ever had a deadline. It takes no lock. */
    public boolean isUsed() {
        return used;
    }

    /** Returns the earliest active deadline, or {@link RowFormat#NEVER}. It takes no lock. */
    public long earliestActive() {
        return earliestActive;
    }

    /** Counts the calls of {@link #unparkAll}, so that whoever is about to park a page can tell that it is too late. */
    public int unparkings() {
        return unparkings;
    }

    /** Returns the earliest deadline of either kind in a page's group. */
    public synchronized long earliestAround(int pageId) {
        int node = groups() + pageId / GROUP_PAGES;
        return node < active.length ? Math.min(active[node], parked[node]) : RowFormat.NEVER;
    }

    /** Notes that a page has a row with this deadline. */
    public synchronized void lower(int pageId, long deadline) {
        int group = pageId / GROUP_PAGES;
        if (group >= groups()) {
            growTo(Integer.highestOneBit(2 * group + 1));
        }
        if (deadline < active[groups() + group]) {
            earliestActive = set(active, group, deadline);
        }
    }

    /** Sets the deadlines of a group that {@link #nextDue} gave. The caller has held the monitor since it read the pages' own. */
    public synchronized void reset(int group, long activeDeadline, long parkedDeadline) {
        set(parked, group, parkedDeadline);
        earliestActive = set(active, group, activeDeadline);
    }

    /** Makes every parked deadline active again. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the monitor.
    public synchronized void unparkAll() {
        unparkings++;
        if (parked.length > 0 && parked[1] != RowFormat.NEVER) {
            Arrays.setAll(active, node -> Math.min(active[node], parked[node]));
            Arrays.fill(parked, RowFormat.NEVER);
            earliestActive = active[1];
        }
    }

    /** Returns the first group from this one on that has a deadline up to {@code now}, or {@link #NO_GROUP}. */
    public synchronized int nextDue(int fromGroup, long now, boolean parkedToo) {
        if (fromGroup >= groups()) {
            return NO_GROUP;
        }
        int node = groups() + fromGroup;
        while (!isDue(node, now, parkedToo)) {
            node++;
            node >>>= Integer.numberOfTrailingZeros(node); // The largest subtree that starts just to the right.
            if (node == 1) {
                return NO_GROUP;
            }
        }
        while (node < groups()) {
            node = isDue(2 * node, now, parkedToo) ? 2 * node : 2 * node + 1;
        }
        return node - groups();
    }

    private boolean isDue(int node, long now, boolean parkedToo) {
        return active[node] <= now || (parkedToo && parked[node] <= now);
    }

    private int groups() {
        return active.length / 2;
    }

    private void growTo(int groups) {
        long[] moreActive = grown(active, groups);
        long[] moreParked = grown(parked, groups);
        if (active.length == 0) {
            onFirstDeadline.run();
            used = true;
        }
        active = moreActive;
        parked = moreParked;
    }

    private static long[] grown(long[] tree, int groups) {
        long[] larger = new long[2 * groups];
        Arrays.fill(larger, RowFormat.NEVER);
        System.arraycopy(tree, tree.length / 2, larger, groups, tree.length / 2);
        for (int node = groups - 1; node > 0; node--) {
            larger[node] = Math.min(larger[2 * node], larger[2 * node + 1]);
        }
        return larger;
    }

    /** Returns the tree's new minimum. */
    private static long set(long[] tree, int group, long deadline) {
        int node = tree.length / 2 + group;
        for (tree[node] = deadline; node > 1; node /= 2) {
            tree[node / 2] = Math.min(tree[node], tree[node ^ 1]);
        }
        return tree[1];
    }
}
