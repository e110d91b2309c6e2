package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.Reservation;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** Relinks a tree's entries, merges its sparse leaves and moves its nodes. */
final class TreeCompactor implements IndexCompactor {
    private final Tree tree;
    private final Descent path = new Descent();

    TreeCompactor(Tree tree) {
        this.tree = tree;
    }

    @Override
    public boolean tryRelink(byte[] key, int offset, int length, long link, LongUnaryOperator move) {
        if (!path.toLeaf(tree, key, offset, length) || !path.tryReserve(tree)) {
            return false;
        }
        long leaf = path.leaf();
        try {
            int slot = NodeSearch.search(leaf, tree.pageBytes, key, offset, length);
            if (slot < 0 || NodePage.value(leaf, slot) != link) {
                return false;
            }
            Latch.lock(leaf);
            try {
                NodePage.setValue(leaf, slot, move.applyAsLong(link));
            } finally {
                Latch.unlock(leaf);
            }
            return true;
        } finally {
            Reservation.release(leaf);
        }
    }

    @Override
    public ReentrantLock shapeLock() {
        return tree.shapeLock;
    }

    @Override
    public int pack() {
        Merger merger = new Merger();
        return forEachLeaf(() -> merger.mergeWithNext(tree, path));
    }

    @Override
    public void drain() {
        byte[] scratch = new byte[tree.pageBytes];
        forEachLeaf(() -> IntStream.rangeClosed(0, path.leafDepth()).anyMatch(depth -> moveNode(depth, scratch)));
    }

    /** Runs {@code change} with the path at each leaf in turn, and again for as long as it returns true, which it counts. */
    private int forEachLeaf(BooleanSupplier change) {
        if (tree.shapeLock.isHeldByCurrentThread()) {
            return 0;
        }
        int changes = 0;
        byte[] key = new byte[Index.maxKeyBytes(tree.pageBytes)];
        for (int length = 0; length != Descent.UNBOUNDED; ) {
            if (tryChange(key, length, change)) {
                changes++;
                continue;
            }
            int boundLength = path.toLeaf(tree, key, 0, length) ? path.copyBound(tree, true) : Descent.UNBOUNDED;
            if (boundLength != Descent.STALE) {
                System.arraycopy(path.bound(), 0, key, 0, Math.max(0, boundLength));
                length = boundLength;
            }
        }
        return changes;
    }

    /** Runs {@code change} under the shape lock and the reservation of the key's leaf, if both are free. */
    private boolean tryChange(byte[] key, int length, BooleanSupplier change) {
        if (!tree.shapeLock.tryLock()) {
            return false;
        }
        try {
            if (!path.toLeaf(tree, key, 0, length) || !path.tryReserve(tree)) {
                return false;
            }
            long leaf = path.leaf();
            try {
                return change.getAsBoolean();
            } finally {
                Reservation.release(leaf);
            }
        } finally {
            tree.shapeLock.unlock();
        }
    }

    private boolean moveNode(int depth, byte[] scratch) {
        int pageId = depth == 0
                ? Tree.pageIdOf(tree.root())
                : NodePage.child(path.page(depth - 1), path.position(depth - 1));
        int lowId = tree.pool.isDraining(pageId) ? tree.owner.allocateLowLocked(PageHeader.NODE) : NO_PAGE;
        if (lowId == NO_PAGE) {
            return false;
        }
        PageHeader.copyBody(path.page(depth), tree.pool.address(lowId), tree.pageBytes, scratch);
        Latch.unlock(tree.pool.address(lowId));
        if (depth == 0) {
            Latch.lock(path.page(depth));
            tree.setRoot(lowId);
        } else {
            long parent = path.page(depth - 1);
            Latch.lock(parent);
            Latch.lock(path.page(depth));
            NodePage.setChild(parent, path.position(depth - 1), lowId);
            Latch.unlock(parent);
        }
        tree.owner.freeLocked(pageId);
        return true;
    }
}
