package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.Reservation;

/**
 * Shrinks the tree after removals: unlinks an empty leaf, merges underfull nodes with a sibling, and drops needless
 * roots.
 *
 * <p>It allocates no page, so that a full store can always remove. That is why it never moves entries between
 * siblings that both stay: their new separator could be longer, and split the parent.
 */
final class Merger {
    private final NodeEntries merged = new NodeEntries();

    /** Merges or frees the leaf at the end of {@code path} if it is underfull. The caller has reserved it, and it covers the key. */
    void shrinkIfUnderfull(Tree tree, Descent path, byte[] key, int offset, int length) {
        if (isUnderfull(tree, path.leaf())) {
            tree.shapeLock.lock();
            try {
                path.toLeaf(tree, key, offset, length); // Ancestors may have changed.
                shrink(tree, path);
            } finally {
                tree.shapeLock.unlock();
            }
        }
    }

    /** Merges the reserved leaf at the end of {@code path} with the next, if both fit one page. The caller holds the shape lock. */
    boolean mergeWithNext(Tree tree, Descent path) {
        int depth = path.leafDepth() - 1;
        boolean merges = depth >= 0
                && path.position(depth) < NodePage.count(path.page(depth), tree.pageBytes)
                && tryMerge(tree, path.page(depth), path.position(depth), path.position(depth) + 1);
        if (merges) {
            shrinkFrom(tree, path, depth);
        }
        return merges;
    }

    private static boolean isUnderfull(Tree tree, long page) {
        int count = NodePage.count(page, tree.pageBytes);
        boolean fewBytes = NodePage.usedBytes(page, tree.pageBytes) < NodePage.capacityBytes(tree.pageBytes) / 4;
        return count == 0 || (fewBytes && count <= tree.maxKeysPerNode / 2);
    }

    private void shrink(Tree tree, Descent path) {
        boolean empty = NodePage.count(path.leaf(), tree.pageBytes) == 0;
        shrinkFrom(tree, path, empty ? unlinkEmptyLeaf(tree, path) : path.leafDepth());
    }

    private void shrinkFrom(Tree tree, Descent path, int lowestDepth) {
        int depth = lowestDepth;
        while (depth > 0 && isUnderfull(tree, path.page(depth)) && mergeWithSibling(tree, path, depth)) {
            depth--;
        }
        dropNeedlessRoots(tree);
    }

    /** Frees the leaf and the ancestors that have no other child. Returns the depth of the lowest that stays, or -1. */
    private static int unlinkEmptyLeaf(Tree tree, Descent path) {
        int keptDepth = path.leafDepth();
        while (keptDepth >= 0 && NodePage.count(path.page(keptDepth), tree.pageBytes) == 0) {
            keptDepth--;
        }
        path.latchFrom(keptDepth);
        if (keptDepth < 0) {
            tree.setRoot(NO_PAGE);
        } else {
            NodePage.removeChild(path.page(keptDepth), tree.pageBytes, path.position(keptDepth));
        }
        path.freeBelow(tree, keptDepth);
        return keptDepth;
    }

    /** Merges an underfull node with a sibling. Returns whether the parent must be checked next. */
    private boolean mergeWithSibling(Tree tree, Descent path, int depth) {
        long parent = path.page(depth - 1);
        int position = path.position(depth - 1);
        int lastPosition = NodePage.count(parent, tree.pageBytes);
        return lastPosition == 0
                || (position > 0 && tryMerge(tree, parent, position, position - 1))
                || (position < lastPosition && tryMerge(tree, parent, position, position + 1));
    }

    private boolean tryMerge(Tree tree, long parent, int position, int siblingPosition) {
        long sibling = tree.child(parent, siblingPosition);
        // Only try: the sibling's writer may be asleep in a closure, or waiting for the shape lock.
        if (!Reservation.tryAcquire(sibling)) {
            return false;
        }
        try {
            return mergeIfSmall(tree, parent, Math.min(position, siblingPosition));
        } finally {
            Reservation.release(sibling);
        }
    }

    private boolean mergeIfSmall(Tree tree, long parent, int leftPosition) {
        int pageBytes = tree.pageBytes;
        long left = tree.child(parent, leftPosition);
        long right = tree.child(parent, leftPosition + 1);
        // Leave some room, or the next insert would split the node again.
        if (NodePage.usedBytes(left, pageBytes) + NodePage.usedBytes(right, pageBytes)
                > NodePage.capacityBytes(pageBytes) * 7 / 8) {
            return false;
        }
        collect(tree, parent, leftPosition, left, right);
        if (!merged.fitOneNode()) {
            return false;
        }
        absorbRightSibling(tree, parent, leftPosition, merged);
        return true;
    }

    /** Gives a node the entries of both, which fit it, and frees its right sibling. Leaves must be reserved. */
    static void absorbRightSibling(Tree tree, long parent, int position, NodeEntries both) {
        int rightId = NodePage.child(parent, position + 1);
        long left = tree.child(parent, position);
        Latch.lock(parent);
        Latch.lock(left);
        Latch.lock(tree.pool.address(rightId));
        both.write(left, 0, both.size());
        NodePage.removeChild(parent, tree.pageBytes, position + 1);
        Latch.unlock(parent);
        Latch.unlock(left);
        tree.owner.freeLocked(rightId);
    }

    private void collect(Tree tree, long parent, int separatorSlot, long left, long right) {
        boolean inner = !NodePage.isLeaf(left);
        merged.reset(tree, NodePage.level(left));
        if (inner) {
            merged.addFirstChild(NodePage.child(left, 0));
        }
        merged.addSlots(left, 0, NodePage.count(left, tree.pageBytes));
        if (inner) {
            merged.addKeyOf(parent, separatorSlot, NodePage.child(right, 0));
        }
        merged.addSlots(right, 0, NodePage.count(right, tree.pageBytes));
    }

    private static void dropNeedlessRoots(Tree tree) {
        while (!tree.isEmpty()) {
            int rootId = Tree.pageIdOf(tree.root());
            long root = tree.pool.address(rootId);
            if (NodePage.isLeaf(root) || NodePage.count(root, tree.pageBytes) > 0) {
                return;
            }
            Latch.lock(root);
            tree.setRoot(NodePage.child(root, 0));
            tree.owner.freeLocked(rootId);
        }
    }
}
