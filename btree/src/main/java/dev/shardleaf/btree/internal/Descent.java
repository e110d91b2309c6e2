package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.LinkPreview;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.Reservation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The path from the root to a leaf, with the version that each node had. Depth 0 is the root. */
final class Descent {
    private static final int USUAL_DEPTH = 4;

    /** How far a leaf's count in its parent may be off. */
    private static final int COUNT_SLACK = 7;

    /** What {@link #copyBound} returns for a leaf at the edge of the tree. */
    static final int UNBOUNDED = -1;

    /** What {@link #copyBound} returns if the descent must be repeated. */
    static final int STALE = -2;

    private int[] pageIds = new int[USUAL_DEPTH];
    private long[] pages = new long[USUAL_DEPTH];
    private long[] versions = new long[USUAL_DEPTH];
    private int[] positions = new int[USUAL_DEPTH];
    private long root;
    private int leafDepth;
    private final LeafGuess guess = new LeafGuess();
    private byte[] bound = new byte[0];

    /** Goes to the leaf that covers the key. Returns false if the tree is empty. */
    boolean toLeaf(Tree tree, byte[] key, int offset, int length) {
        return descend(tree, key, offset, length, false);
    }

    /** Goes to the leaf that covers the keys just before this one, or to the last leaf for null. */
    boolean toLeafBefore(Tree tree, byte @Nullable [] key, int length) {
        return descend(tree, key, 0, length, true);
    }

    /** Goes on to the next leaf of the same parent, or for -1 to the one before. If there is none or the parent has changed, it stays. */
    boolean toSibling(Tree tree, int direction) {
        if (leafDepth == 0) {
            return false;
        }
        long parent = pages[leafDepth - 1];
        int position = positions[leafDepth - 1] + direction;
        if (position < 0 || position > NodePage.count(parent, tree.pageBytes)) {
            return false;
        }
        int pageId = NodePage.child(parent, position);
        if (!stillLeadsToLeaf(tree)) {
            return false;
        }
        Prefetcher.touch(tree.pool.address(pageId), 0, NodeSearch.WINDOW_LINES); // Its first entries, with its header.
        long version = Latch.awaitVersion(tree.pool.address(pageId));
        if (!stillLeadsToLeaf(tree)) {
            return false;
        }
        guess.forget();
        positions[leafDepth - 1] = position;
        pageIds[leafDepth] = pageId;
        pages[leafDepth] = tree.pool.address(pageId);
        versions[leafDepth] = version;
        return true;
    }

    /** Like {@link #toLeaf}, and returns with the leaf reserved. */
    boolean reserveLeaf(Tree tree, byte[] key, int offset, int length) {
        while (toLeaf(tree, key, offset, length)) {
            if (reserve(tree)) {
                return true;
            }
        }
        return false;
    }

    /** Stands at a leaf that was reached earlier, to reserve it. The path above its parent is then unknown. */
    void toKnownLeaf(long leaf, long parent, long parentVersion, int position) {
        pages[0] = parent;
        versions[0] = parentVersion;
        positions[0] = position;
        pages[1] = leaf;
        leafDepth = 1;
        guess.forget();
    }

    /** Reserves the leaf, unless the descent must be repeated. */
    boolean reserve(Tree tree) {
        Reservation.acquire(leaf());
        noteCount(tree);
        return keepIfCurrent(tree);
    }

    /** Renews the leaf's count in its parent. That is only a hint, so the parent keeps its version, and no one is waited for. */
    private void noteCount(Tree tree) {
        int slot = leafDepth == 0 ? -1 : positions[leafDepth - 1] - 1;
        if (slot >= 0) {
            long parent = pages[leafDepth - 1];
            int count = NodePage.count(leaf(), tree.pageBytes);
            if (Math.abs(count - NodePage.childCount(parent, slot)) > COUNT_SLACK
                    && Latch.tryLock(parent, versions[leafDepth - 1])) {
                NodePage.setValue(parent, slot, NodePage.childValue(NodePage.child(parent, slot + 1), count));
                Latch.unlockUnchanged(parent);
            }
        }
    }

    /** Reserves the leaf, unless that means waiting or the descent must be repeated. */
    boolean tryReserve(Tree tree) {
        return Reservation.tryAcquire(leaf()) && keepIfCurrent(tree);
    }

    private boolean keepIfCurrent(Tree tree) {
        if (stillLeadsToLeaf(tree)) {
            return true;
        }
        Reservation.release(leaf());
        return false;
    }

    /** Latches the leaf, for a reader who has failed too often. Returns false if the descent must be repeated. */
    boolean latchLeaf(Tree tree) {
        versions[leafDepth] = Latch.lock(leaf());
        if (stillLeadsToLeaf(tree)) {
            return true;
        }
        Latch.unlockUnchanged(leaf());
        return false;
    }

    /**
     * Searches the leaf. The row of the likely slot is asked for at once, while its tail is compared.
     *
     * @param ahead is given a link that the leaf has had
     */
    int searchLeaf(Tree tree, byte[] key, int offset, int length, @Nullable LinkPreview ahead) {
        long leaf = leaf();
        int first = NodeSearch.firstTie(leaf, tree.pageBytes, guess.slot(), key, offset, length);
        guess.learn(first >= 0 ? first : ~first);
        int likely = Ties.likely(leaf, tree.pageBytes, first, key, offset, length);
        if (ahead != null && likely != Ties.NONE) {
            if (NodePage.hasTail(leaf, likely)) {
                Prefetcher.touch(leaf, Ties.tailOf(leaf, tree.pageBytes, likely));
                Prefetcher.touch(leaf, Ties.endOfTail(leaf, tree.pageBytes, likely, length));
            }
            long link = NodePage.value(leaf, likely);
            if (validateLeaf()) {
                ahead.preview(link);
            }
        }
        return Ties.resolve(leaf, tree.pageBytes, first, likely, key, offset, length);
    }

    boolean validateLeaf() {
        return Latch.validate(leaf(), versions[leafDepth]);
    }

    long leafVersion() {
        return versions[leafDepth];
    }

    long leaf() {
        return pages[leafDepth];
    }

    /** Returns the depth of the leaf, or -1 if the tree was empty. */
    int leafDepth() {
        return leafDepth;
    }

    long page(int depth) {
        return pages[depth];
    }

    /** Returns which child of the node at this depth the path goes through. */
    int position(int depth) {
        return positions[depth];
    }

    /** Returns how many children of the leaf's parent come after it, or {@code Integer.MAX_VALUE} if more leaves do. */
    int leavesAfter(Tree tree) {
        return leavesBeside(tree, true);
    }

    /** Like {@link #leavesAfter}, for the leaves before it. The caller of either holds the shape lock. */
    int leavesBefore(Tree tree) {
        return leavesBeside(tree, false);
    }

    private int leavesBeside(Tree tree, boolean after) {
        int children = 0;
        for (int depth = 0; depth < leafDepth; depth++) {
            if (children > 0) {
                return Integer.MAX_VALUE;
            }
            children = after ? NodePage.count(pages[depth], tree.pageBytes) - positions[depth] : positions[depth];
        }
        return children;
    }

    /**
     * Copies the separator after the leaf, or the one before it, to {@link #bound()}. Returns its length, {@link
     * #UNBOUNDED} or {@link #STALE}.
     */
    int copyBound(Tree tree, boolean upper) {
        int capacity = Index.maxKeyBytes(tree.pageBytes) + NodePage.HEAD_BYTES;
        if (bound.length < capacity) {
            bound = new byte[capacity];
        }
        for (int depth = leafDepth - 1; depth >= 0; depth--) {
            int slot = upper ? positions[depth] : positions[depth] - 1;
            boolean found = slot >= 0 && slot < NodePage.count(pages[depth], tree.pageBytes);
            int length = found ? NodePage.copyKey(pages[depth], slot, tree.pageBytes, bound, 0) : 0;
            if (!Latch.validate(pages[depth], versions[depth])) {
                return STALE;
            } else if (found) {
                return length;
            }
        }
        return UNBOUNDED;
    }

    byte[] bound() {
        return bound;
    }

    /** Latches the node at {@code keptDepth}, if it is not -1, and those below, which are about to be replaced. */
    void latchFrom(int keptDepth) {
        for (int depth = Math.max(0, keptDepth); depth <= leafDepth; depth++) {
            Latch.lock(pages[depth]);
        }
    }

    /** Ends what {@link #latchFrom} began: unlatches the node that is kept, and frees those below. */
    void freeBelow(Tree tree, int keptDepth) {
        if (keptDepth >= 0) {
            Latch.unlock(pages[keptDepth]);
        }
        for (int depth = keptDepth + 1; depth <= leafDepth; depth++) {
            tree.owner.freeLocked(pageIds[depth]);
        }
    }

    private boolean stillLeadsToLeaf(Tree tree) {
        return leafDepth == 0 ? tree.root() == root : Latch.validate(pages[leafDepth - 1], versions[leafDepth - 1]);
    }

    private boolean descend(Tree tree, byte @Nullable [] key, int offset, int length, boolean before) {
        restart:
        for (root = tree.root(); Tree.pageIdOf(root) != NO_PAGE; root = tree.root()) {
            guess.forget();
            visit(tree, 0, Tree.pageIdOf(root));
            if (tree.root() != root) {
                continue;
            }
            for (int depth = 0; ; depth++) {
                long page = pages[depth];
                if (NodePage.isLeaf(page)) {
                    if (!Latch.validate(page, versions[depth])) {
                        continue restart;
                    }
                    leafDepth = depth;
                    return true;
                }
                positions[depth] = choose(page, tree.pageBytes, key, offset, length, before);
                int childId = NodePage.child(page, positions[depth]);
                if (!Latch.validate(page, versions[depth])) {
                    continue restart;
                }
                if (key != null && NodePage.level(page) == 1) {
                    guess.touchLeaf(
                            page, tree.pageBytes, positions[depth], tree.pool.address(childId), key, offset, length);
                }

                visit(tree, depth + 1, childId);
                if (!Latch.validate(page, versions[depth])) {
                    continue restart;
                }
            }
        }
        leafDepth = -1;
        return false;
    }

    private void visit(Tree tree, int depth, int pageId) {
        if (depth == pageIds.length) {
            deepen();
        }
        pageIds[depth] = pageId;
        pages[depth] = tree.pool.address(pageId);
        versions[depth] = Latch.awaitVersion(pages[depth]);
    }

    private void deepen() {
        int depth = 2 * pageIds.length;
        pages = Arrays.copyOf(pages, depth);
        versions = Arrays.copyOf(versions, depth);
        positions = Arrays.copyOf(positions, depth);
        pageIds = Arrays.copyOf(pageIds, depth);
    }

    private static int choose(long page, int pageBytes, byte @Nullable [] key, int offset, int length, boolean before) {
        if (key == null) {
            return NodePage.count(page, pageBytes);
        }
        return before
                ? NodeSearch.ceiling(page, pageBytes, key, offset, length)
                : NodeSearch.childPosition(page, pageBytes, key, offset, length);
    }
}
