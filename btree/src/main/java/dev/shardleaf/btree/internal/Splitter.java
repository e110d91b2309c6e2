package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.page.Extent;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import java.util.Arrays;

/**
 * Replaces a leaf by as many as its new entries need, and builds the levels above from the bottom up, until one node
 * can take its new children. The caller holds the leaf's reservation and the shape lock. If it fails, nothing has changed.
 */
final class Splitter {
    /** A level of this many nodes takes its pages together. Fewer come from the owner, which has those that earlier splits freed. */
    private static final int MIN_NODES_IN_EXTENT = 4;

    private final NodeEntries children = new NodeEntries();
    private final NodeEntries parents = new NodeEntries();
    private final Cuts cuts = new Cuts();
    private final Extent extent = new Extent();
    private int[] freshIds = new int[16];
    private int freshCount;

    /**
     * Puts {@code entries} in place of the leaf at the end of {@code path}, or into an empty tree. Returns how many leaves
     * that takes.
     */
    int split(Tree tree, Descent path, NodeEntries entries, Trend trend) {
        int depth = path.leafDepth();
        int leaves = 0;
        freshCount = 0;
        try {
            // Each round writes one level, and leaves in parents the entries of the level above. Inner nodes follow the
            // leaf's trend: they expect their next insert beside the child that expects the leaf's next insert.
            NodeEntries level = entries;
            int tip = trend.tip();
            do {
                cuts.plan(level, trend.direction(), tip);
                writeNodes(tree, level, trend);
                leaves += level.level() == 0 ? cuts.nodes() : 0;
                depth--;
                collectParents(tree, path, depth);
                tip = cuts.nodeOf(tip) + (depth < 0 ? 0 : path.position(depth));
                level = parents;
            } while (depth >= 0 ? !parents.fitOneNode() : parents.size() > 1);
        } catch (Throwable e) {
            while (freshCount > 0) {
                tree.owner.free(freshIds[--freshCount]);
            }
            throw e;
        }
        publish(tree, path, Math.max(depth, -1));
        return leaves;
    }

    /** Writes the entries to fresh nodes, and lists those in {@link #children}. */
    private void writeNodes(Tree tree, NodeEntries entries, Trend trend) {
        children.reset(tree, entries.level() + 1);
        int firstFresh = freshCount;
        allocate(tree, cuts.nodes());
        for (int node = 0; node < cuts.nodes(); node++) {
            int from = cuts.from(node);
            int pageId = freshIds[firstFresh + node];
            entries.write(tree.pool.address(pageId), from, cuts.to(node)); // No reader can get here yet.
            if (entries.level() == 0) {
                trend.record(tree, tree.pool.address(pageId), from, cuts.to(node));
            }
            // The keys that have yet to come between two leaves belong to the one where the inserts are going.
            long child = NodePage.childValue(pageId, cuts.to(node) - from);
            boolean betweenLeaves = entries.level() == 0 && from > 0;
            if (betweenLeaves && trend.growsUpTo(from)) {
                children.addGreatestSeparator(entries, from, child);
            } else if (betweenLeaves && trend.growsDownFrom(from)) {
                children.addLeastSeparator(entries, from, child);
            } else {
                children.addSeparator(entries, from, child);
            }
        }
    }

    /** Adds so many pages to the fresh ones. They are not latched, since taking the next may mean making room. */
    private void allocate(Tree tree, int pages) {
        int end = freshCount + pages;
        if (freshIds.length < end) {
            freshIds = Arrays.copyOf(freshIds, 2 * end);
        }
        try {
            while (freshCount < end) {
                int together =
                        end - freshCount < MIN_NODES_IN_EXTENT ? 0 : extent.reserve(tree.owner, end - freshCount);
                int firstId = together > 0
                        ? extent.useLocked(tree.owner, PageHeader.NODE, together)
                        : tree.owner.allocateLocked(PageHeader.NODE);
                for (int pageId = firstId; pageId < firstId + Math.max(1, together); pageId++) {
                    freshIds[freshCount++] = pageId;
                    Latch.unlock(tree.pool.address(pageId));
                }
            }
        } finally {
            extent.giveBack(tree.pool);
        }
    }

    /** Lists the children of the node at this depth, with the new ones in place of the old. Above the root, only those. */
    private void collectParents(Tree tree, Descent path, int depth) {
        parents.reset(tree, children.level());
        int position = depth < 0 ? 0 : path.position(depth);
        if (position == 0) {
            parents.add(children, 0);
        } else {
            parents.addFirstChild(NodePage.child(path.page(depth), 0));
            parents.addSlots(path.page(depth), 0, position - 1);
            parents.addKeyOf(path.page(depth), position - 1, children.value(0));
        }
        for (int i = 1; i < children.size(); i++) {
            parents.add(children, i);
        }
        if (depth >= 0) {
            parents.addSlots(path.page(depth), position, NodePage.count(path.page(depth), tree.pageBytes));
        }
    }

    /** Rewrites the node at {@code keptDepth}, or the root pointer for -1, and frees the replaced nodes below it. */
    private void publish(Tree tree, Descent path, int keptDepth) {
        path.latchFrom(keptDepth);
        if (keptDepth < 0) {
            tree.setRoot((int) parents.value(0));
        } else {
            parents.write(path.page(keptDepth), 0, parents.size());
        }
        path.freeBelow(tree, keptDepth);
    }
}
