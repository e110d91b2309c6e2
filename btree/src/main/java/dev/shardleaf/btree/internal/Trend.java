package dev.shardleaf.btree.internal;

/**
 * Notices that the inserts into a leaf ascend or descend. Reusable, for the writer who has the leaf reserved.
 *
 * <p>A leaf remembers its <i>streak</i>: the slots that its latest inserts filled, one beside the other. Inserts at
 * either end lengthen it, and any others start a new one. Only a streak of half the leaf sets a trend, because cutting
 * beside one that then stops costs more room than cutting in the middle. At the edges of the tree one key is enough.
 */
final class Trend {
    static final int NONE = 0;
    static final int ASCENDING = 1;
    static final int DESCENDING = 2;

    // Positions among the leaf's entries as they will be after the write.
    private int insertsFrom;
    private int insertsTo;
    private int streakFrom;
    private int streakTo;
    private int entries;

    private int direction;

    /** Whether the streak went in the same direction before this write. */
    private boolean confirmed;

    /** Looks at a run that is about to be applied to a leaf, or to an empty tree for 0. */
    void observe(LeafRun run, long leaf, int count) {
        boolean adjacent = run.insertsAreAdjacent();
        entries = count + run.inserts() - run.removals();
        insertsFrom = adjacent ? run.firstInsertSlot() : 0;
        insertsTo = adjacent ? insertsFrom + run.inserts() : 0;
        streakFrom = insertsFrom;
        streakTo = insertsTo;
        direction = NONE;
        confirmed = false;
        if (adjacent && count > 0) {
            lengthen(leaf, NodePage.streakFrom(leaf), Math.min(NodePage.streakTo(leaf), count));
        }
    }

    private void lengthen(long leaf, int from, int to) {
        if (from < to && (insertsFrom == to || insertsFrom == from)) {
            direction = insertsFrom == to ? ASCENDING : DESCENDING;
            confirmed = direction == NodePage.streakDirection(leaf);
            streakFrom = from;
            streakTo = to + insertsTo - insertsFrom;
        }
    }

    /**
     * Chooses the direction by which to cut a leaf that overflows.
     *
     * @param beforeTree whether the inserts come before every key of the tree
     * @param pastTree whether those that did not fit come after every key of the tree
     */
    void decide(boolean beforeTree, boolean pastTree) {
        if (pastTree) {
            direction = ASCENDING;
            insertsTo = entries;
        } else if (!beforeTree && !isLong()) {
            direction = NONE;
        } else if (direction == NONE) {
            direction = insertsFrom == 0 ? DESCENDING : insertsTo == entries ? ASCENDING : NONE;
        }
    }

    int direction() {
        return direction;
    }

    boolean isLong() {
        return 2 * (streakTo - streakFrom) >= entries;
    }

    boolean startsLeaf() {
        return insertsFrom == 0 && insertsTo > 0;
    }

    /** Returns the entry beside which the next insert is expected. */
    int tip() {
        return direction == DESCENDING ? insertsFrom : insertsTo - 1;
    }

    /** Returns whether the keys that are missing just before this entry are expected to join the entry before it. */
    boolean growsUpTo(int entry) {
        return entry == insertsTo && mayGo(ASCENDING);
    }

    /** Returns whether the keys that are missing just before this entry are expected to join it. */
    boolean growsDownFrom(int entry) {
        return entry == insertsFrom && mayGo(DESCENDING);
    }

    private boolean mayGo(int way) {
        return direction != NONE && (direction == way || !confirmed);
    }

    /** Stores, in a leaf that holds this range of the entries, the part of the streak that lies in the range. */
    void record(Tree tree, long leaf, int from, int to) {
        int first = Math.min(Math.max(streakFrom, from), to) - from;
        int end = Math.min(Math.max(streakTo, from), to) - from;
        NodePage.setStreak(leaf, first, end, direction, tree.passes);
    }

    void record(Tree tree, long leaf) {
        record(tree, leaf, 0, entries);
    }
}
