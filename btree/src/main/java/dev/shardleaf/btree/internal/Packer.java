package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.Reservation;

/**
 * Fills up the part-empty leaves that ordered loads leave behind.
 *
 * <p>No way of cutting can fill the leaf in which one writer's block of keys ends and the next block begins, because no
 * one knows then that the block is over. So every few dozen splits of such a load, the writer makes a <i>pass</i> over the leaves around
 * it. Where idle leaves have a whole leaf of room between them, it moves their entries to the left, and frees the one
 * that ends up empty. A leaf is idle if it has had no insert since the pass before.
 *
 * <p>Scattered inserts start no pass, and neither does a single load at an edge of the tree, which leaves no room.
 * A pass allocates no page and waits for no leaf, and each of its steps leaves a valid tree.
 */
final class Packer {
    private static final int NEW_LEAVES_PER_PASS = 64;

    /** How far a load may have moved on by the time that a leaf is known to be idle. */
    private static final int REACH_LEAVES = 3 * NEW_LEAVES_PER_PASS;

    /** The most leaves that are rewritten to free one. */
    private static final int MAX_WINDOW = 32;

    /** Bounds how long a pass holds the shape lock. */
    private static final int MAX_STEPS = 3 * NEW_LEAVES_PER_PASS;

    private static final double WHOLE_LEAF = 0.9999; // Sums of fractions are rounded.

    private final NodeEntries entries = new NodeEntries();
    private final NodeEntries separator = new NodeEntries();
    private final NodeEntries parentEntries = new NodeEntries();
    private int stepsLeft;

    /**
     * Counts the leaves that an ordered load added, under the shape lock. Returns whether a pass is due.
     *
     * @param atEdge whether they were added at an edge of the tree, where they leave nothing to pack
     */
    static boolean countNewLeaves(Tree tree, int leaves, boolean atEdge) {
        if (atEdge && tree.leavesSincePass == 0) {
            return false;
        }
        tree.leavesSincePass += leaves;
        if (tree.leavesSincePass < Math.min(NEW_LEAVES_PER_PASS, tree.maxKeysPerNode)) {
            return false;
        }
        tree.leavesSincePass = 0;
        return true;
    }

    /** Packs the leaves under the parent of the key's leaf, and under the parents nearby. The caller holds no reservation. */
    void pack(Tree tree, Descent path, byte[] key, int offset, int length) {
        tree.shapeLock.lock();
        try {
            stepsLeft = MAX_STEPS;
            path.toLeaf(tree, key, offset, length);
            int depth = path.leafDepth() - 2;
            if (depth >= 0) {
                long grandparent = path.page(depth);
                int last = reach(tree, grandparent, path.position(depth), 1);
                for (int position = reach(tree, grandparent, path.position(depth), -1); position <= last; position++) {
                    packChildren(tree, tree.child(grandparent, position));
                }
            } else if (path.leafDepth() == 1) {
                packChildren(tree, path.page(0));
            }
            tree.passes++;
        } finally {
            tree.shapeLock.unlock();
        }
    }

    /** Returns the farthest parent to pack on one side. */
    private static int reach(Tree tree, long grandparent, int position, int step) {
        int edge = step < 0 ? 0 : NodePage.count(grandparent, tree.pageBytes);
        int farthest = position;
        for (int leaves = 0; leaves < REACH_LEAVES && farthest != edge; ) {
            farthest += step;
            leaves += NodePage.count(tree.child(grandparent, farthest), tree.pageBytes) + 1;
        }
        return farthest;
    }

    /** Slides a window over the idle leaves. They are not reserved, so what it reads of them is only a guess. */
    private void packChildren(Tree tree, long parent) {
        int first = 0;
        double room = 0;
        for (int last = 0; last <= NodePage.count(parent, tree.pageBytes) && stepsLeft > 0; last++) {
            long leaf = tree.child(parent, last);
            if (NodePage.passesAtLastInsert(leaf) == tree.passes) {
                first = last + 1;
                room = 0;
                continue;
            }
            room += room(tree, leaf);
            for (; first < last; first++) {
                double firstRoom = room(tree, tree.child(parent, first));
                if (firstRoom > 0 && last - first < MAX_WINDOW) {
                    break;
                }
                room -= firstRoom;
            }
            if (room >= WHOLE_LEAF && first < last) {
                last = fillFromRight(tree, parent, first, last);
                first = last;
                room = room(tree, tree.child(parent, last));
            }
        }
    }

    /** Returns the share of a leaf that more entries of its usual size could fill. */
    private static double room(Tree tree, long leaf) {
        int count = NodePage.count(leaf, tree.pageBytes);
        int usedBytes = Math.max(1, NodePage.usedBytes(leaf, tree.pageBytes));
        int capacity = Math.min(tree.maxKeysPerNode, NodePage.capacityBytes(tree.pageBytes) * count / usedBytes);
        return count >= capacity ? 0 : 1 - (double) count / capacity;
    }

    /** Fills each leaf of a window from the next, as far as their reservations are free. Returns where it now ends. */
    private int fillFromRight(Tree tree, long parent, int first, int last) {
        long left = tree.child(parent, first);
        if (!Reservation.tryAcquire(left)) {
            return last;
        }
        int end = last;
        try {
            entries.reset(tree, 0);
            entries.addSlots(left, 0, NodePage.count(left, tree.pageBytes));
            for (int position = first; position < end; stepsLeft--) {
                long right = tree.child(parent, position + 1);
                if (!Reservation.tryAcquire(right)) {
                    break;
                }
                long done = right;
                try {
                    entries.addSlots(right, 0, NodePage.count(right, tree.pageBytes));
                    int cut = entries.endOfFullNode(0);
                    if (cut == entries.size()) {
                        Merger.absorbRightSibling(tree, parent, position, entries);
                        end--;
                    } else if (shift(tree, parent, position++, cut)) {
                        done = left;
                        left = right;
                    } else {
                        break;
                    }
                } finally {
                    Reservation.release(done);
                }
            }
        } finally {
            Reservation.release(left);
        }
        return end;
    }

    /**
     * Gives a leaf the entries before the cut, and leaves the rest in its right sibling and in {@link #entries}.
     * Returns false, with no page changed, if the parent has no room for the new separator.
     */
    private boolean shift(Tree tree, long parent, int position, int cut) {
        long left = tree.child(parent, position);
        long right = tree.child(parent, position + 1);
        int kept = NodePage.count(left, tree.pageBytes);
        if (cut <= kept) { // Less, if a full leaf's keys have come to share a longer prefix, which takes room.
            entries.dropFirst(kept);
            return true;
        }
        separator.reset(tree, 1);
        separator.addSeparator(entries, cut, NodePage.child(parent, position + 1));
        boolean inPlace = separator.canReplace(parent, 0);
        if (!inPlace && !collectParent(tree, parent, position)) {
            return false;
        }
        Latch.lock(parent);
        Latch.lock(left);
        Latch.lock(right);
        NodePage.remove(right, tree.pageBytes, 0, cut - kept);
        entries.write(left, 0, cut);
        if (inPlace) {
            separator.replace(parent, position, 0);
        } else {
            parentEntries.write(parent, 0, parentEntries.size());
        }
        Latch.unlock(parent);
        Latch.unlock(left);
        Latch.unlock(right);
        entries.dropFirst(cut);
        return true;
    }

    /** Lists the parent's entries with the new separator at this slot, and returns whether they fit. */
    private boolean collectParent(Tree tree, long parent, int slot) {
        parentEntries.reset(tree, 1);
        parentEntries.addFirstChild(NodePage.child(parent, 0));
        parentEntries.addSlots(parent, 0, slot);
        parentEntries.add(separator, 0);
        parentEntries.addSlots(parent, slot + 1, NodePage.count(parent, tree.pageBytes));
        return parentEntries.fitOneNode();
    }
}
