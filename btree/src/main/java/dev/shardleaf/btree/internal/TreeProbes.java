package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Arrays;

/**
 * Looks up scattered keys, in any trees, by walking their descents in step.
 *
 * <p>One descent is a chain of cache misses, each waiting for the last. Here each step is taken for all lanes in a
 * tight loop of independent reads, so the processor overlaps their misses (Chen et al., "Improving Hash Join
 * Performance through Prefetching", call it group prefetching). A <i>lane</i> is the lookup of one key. One that meets a writer gives up, and its key is
 * left to a {@link TreeReader}.
 */
public final class TreeProbes extends IndexProbes {
    /** From this many keys to a leaf, one descent for each leaf beats one probe for each key. */
    private static final int CLUSTERED_KEYS_PER_LEAF = 4;

    private static final int CLUSTERED_ROWS = 1024;

    private final Tree[] trees = new Tree[LANES];
    private final int[] keyOffsets = new int[LANES];
    private final int[] keyLengths = new int[LANES];
    private final long[] pages = new long[LANES];
    private final long[] versions = new long[LANES];
    private final long[] parents = new long[LANES];
    private final long[] parentVersions = new long[LANES]; // At the root, the tree's root word.
    private final boolean[] atRoot = new boolean[LANES];
    private final int[] positions = new int[LANES]; // In the parent.
    private final int[] slots = new int[LANES]; // A guess, then the first tie, and then the answer.

    private final int[] likelySlots = new int[LANES];
    private final int[] descending = new int[LANES];
    private final Prefetcher lines = new Prefetcher();

    @Override
    public void clear() {
        Arrays.fill(trees, 0, lanes, null);
        lanes = 0;
    }

    @Override
    public void add(Index index, RowList keys, int row) {
        firstRow = row - lanes;
        trees[lanes] = (Tree) index;
        keyOffsets[lanes] = keys.keyOffset(row);
        keyLengths[lanes] = keys.keyLength(row);
        lanes++;
    }

    @Override
    public void run(RowList keys) {
        int active = startAtRoots();
        while (active > 0) {
            if (pages[descending[0]] != pages[descending[active - 1]]) { // Else they share a node, which is cached.
                prefetchNodes(keys.array(), active);
            }
            findTies(keys.array(), active);
            active = stepAll(keys.array(), active);
        }
    }

    @Override
    public boolean vouchesFor(int lane, RowList keys, RowList found) {
        return Latch.validate(pages[lane], versions[lane]);
    }

    @Override
    public void prefetchForInserts() {
        prefetchShifted(false);
    }

    /** Fetches the entries that would shift if the keys that were found were removed, or else if the others were inserted. */
    void prefetchShifted(boolean removing) {
        for (int lane = 0; lane < lanes; lane++) {
            if (links[lane] != UNKNOWN && (links[lane] != Link.NONE) == removing && !atRoot[lane]) {
                int end = NodePage.count(pages[lane], trees[lane].pageBytes);
                for (int slot = removing ? slots[lane] : ~slots[lane];
                        slot < end;
                        slot += NodeSearch.ENTRIES_PER_CACHE_LINE) {
                    lines.add(pages[lane], NodePage.entryOffset(slot));
                }
            }
        }
        lines.fetch();
    }

    /** Returns whether the lanes' sorted keys are so close that descents of their own would cost less than probes. */
    private boolean isClustered() {
        int leaves = 1;
        for (int lane = 1; lane < lanes; lane++) {
            leaves += trees[lane] != trees[lane - 1] || pages[lane] != pages[lane - 1] ? 1 : 0;
        }
        return leaves * CLUSTERED_KEYS_PER_LEAF <= lanes;
    }

    /** A few lanes are enough to see that keys are clustered, or still are. */
    @Override
    public int lanesWanted(boolean startOfBatch, int keysForNextIndex) {
        boolean mayBeClustered = (startOfBatch || isClustered()) && keysForNextIndex >= CLUSTERED_KEYS_PER_LEAF;
        return mayBeClustered ? CLUSTERED_KEYS_PER_LEAF : LANES;
    }

    @Override
    public int rowsCovered() {
        if (!isClustered()) {
            return lanes;
        }
        boolean appends =
                links[0] == Link.NONE && pages[0] != 0 && ~slots[0] == NodePage.count(pages[0], trees[0].pageBytes);
        return appends ? TreeWriter.MAX_RUN_ROWS : CLUSTERED_ROWS;
    }

    /**
     * Takes a path to the leaf that a row's lane reached, and returns how many rows from this one on reached it too. Returns 0 if the writer must
     * descend by itself: also where the run may go on past the last lane.
     */
    int toLeafOfRun(int row, Descent path) {

        int lane = laneOf(row);
        if (lane >= lanes || !hasParentedLeaf(lane)) {
            return 0;
        }
        int end = lane + 1;
        while (end < lanes
                && hasParentedLeaf(end)
                && pages[end] == pages[lane]
                && parents[end] == parents[lane]
                && parentVersions[end] == parentVersions[lane]) {
            end++;
        }
        path.toKnownLeaf(pages[lane], parents[lane], parentVersions[lane], positions[lane]);
        return end < lanes ? end - lane : 0;
    }

    /** Returns whether the leaf of a row that {@link #toLeafOfRun} counted is as its lane saw it. */
    boolean knowsSlot(int row) {
        return Latch.validate(pages[laneOf(row)], versions[laneOf(row)]);
    }

    /** Returns what the search of its leaf answered for a row's key. */
    int slot(int row) {
        return slots[laneOf(row)];
    }

    private boolean hasParentedLeaf(int lane) {
        return links[lane] != UNKNOWN && !atRoot[lane];
    }

    /** Returns how many lanes have a root to descend from. */
    private int startAtRoots() {
        int active = 0;
        for (int lane = 0; lane < lanes; lane++) {
            long root = trees[lane].root();
            links[lane] = Link.NONE;
            pages[lane] = 0;
            slots[lane] = NodeSearch.NO_GUESS;
            atRoot[lane] = true;
            if (Tree.pageIdOf(root) != NO_PAGE) {
                pages[lane] = trees[lane].pool.address(Tree.pageIdOf(root));
                parentVersions[lane] = root;
                descending[active++] = lane;
            }
        }
        return active;
    }

    /** Takes each descending lane down a level, and returns how many go on. */
    private int stepAll(byte[] keys, int active) {
        int stillActive = 0;
        for (int i = 0; i < active; i++) {
            if (step(keys, descending[i])) {
                descending[stillActive++] = descending[i];
            }
        }
        return stillActive;
    }

    private void prefetchNodes(byte[] keys, int active) {
        for (int i = 0; i < active; i++) {
            int lane = descending[i];
            lines.add(pages[lane], 0);
            lines.add(pages[lane], Prefetcher.LINE_BYTES);
            for (int line = NodeSearch.prefixLines(keyLengths[lane]) - 1; line >= 0; line--) {
                lines.add(pages[lane], trees[lane].pageBytes - 1 - line * Prefetcher.LINE_BYTES);
            }
        }
        lines.fetch();
        for (int i = 0; i < active; i++) {
            int lane = descending[i];
            slots[lane] =
                    NodeSearch.guess(pages[lane], trees[lane].pageBytes, keys, keyOffsets[lane], keyLengths[lane]);
            lines.add(pages[lane], NodeSearch.windowOffset(slots[lane], trees[lane].pageBytes));
        }
        lines.fetch(NodeSearch.WINDOW_LINES);
    }

    /** Finds the slots that tie with each lane's head, and fetches the tails that will be compared. */
    private void findTies(byte[] keys, int active) {
        for (int i = 0; i < active; i++) {
            findFirstTie(keys, descending[i], pages[descending[i]], trees[descending[i]].pageBytes);
        }
        lines.fetch(NodeSearch.WINDOW_LINES);
        for (int i = 0; i < active; i++) {
            findLikelyTie(keys, descending[i], pages[descending[i]], trees[descending[i]].pageBytes);
        }
        lines.fetch();
    }

    private void findFirstTie(byte[] keys, int lane, long page, int pageBytes) {
        versions[lane] = Latch.awaitVersion(page);
        int first = NodeSearch.firstTie(page, pageBytes, slots[lane], keys, keyOffsets[lane], keyLengths[lane]);
        slots[lane] = first;
        if (first >= 0 && NodePage.isLeaf(page) && Ties.goOn(page, pageBytes, first)) {
            lines.add(page, NodeSearch.windowOffset(first + NodeSearch.WINDOW_SLOTS * 3 / 4, pageBytes));
        }
    }

    private void findLikelyTie(byte[] keys, int lane, long page, int pageBytes) {
        int first = slots[lane];
        int likely = Ties.likely(page, pageBytes, first, keys, keyOffsets[lane], keyLengths[lane]);
        likelySlots[lane] = likely;
        if (first >= 0 && NodePage.isLeaf(page)) {
            if (likely == Ties.NONE) {
                Ties.prefetchTails(page, pageBytes, first, lines);
            } else if (NodePage.hasTail(page, likely)) {
                lines.add(page, Ties.tailOf(page, pageBytes, likely));
                lines.add(page, Ties.endOfTail(page, pageBytes, likely, keyLengths[lane]));
            }
        }
    }

    /** Ends the search of the lane's node, and returns whether the lane goes on to a child. */
    private boolean step(byte[] keys, int lane) {
        Tree tree = trees[lane];
        long page = pages[lane];
        long version = versions[lane];
        boolean linked = atRoot[lane]
                ? tree.root() == parentVersions[lane]
                : Latch.validate(parents[lane], parentVersions[lane]);
        boolean leaf = NodePage.isLeaf(page);
        int slot = Ties.resolve(
                page, tree.pageBytes, slots[lane], likelySlots[lane], keys, keyOffsets[lane], keyLengths[lane]);
        int position = slot < 0 ? ~slot : slot + 1;
        long value = leaf ? (slot < 0 ? Link.NONE : NodePage.value(page, slot)) : NodePage.child(page, position);
        if (!linked || !Latch.validate(page, version)) {
            links[lane] = UNKNOWN;
            return false;
        }
        if (leaf) {
            links[lane] = value;
            slots[lane] = slot;
            return false;
        }
        atRoot[lane] = false;
        slots[lane] = NodeSearch.NO_GUESS;
        positions[lane] = position;
        parents[lane] = page;
        parentVersions[lane] = version;
        pages[lane] = tree.pool.address((int) value);
        return true;
    }
}
