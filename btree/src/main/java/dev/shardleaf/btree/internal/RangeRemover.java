package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.Reservation;
import java.util.function.LongConsumer;

/** Removes a {@link KeyRange} without a search for each key: a leaf within the range is emptied in one step, and freed. */
public final class RangeRemover {
    private final Descent path = new Descent();
    private final Merger merger = new Merger();
    private long[] removedLinks = new long[0];

    /** Removes an ascending range's keys from its first leaf, advances the range, and returns how many there were. */
    public int step(Tree tree, KeyRange range) {
        return step(tree, range, keyBytes -> {}, link -> {});
    }

    /**
     * The same, with two calls before the leaf changes.
     *
     * @param admit hears the most bytes that the keys can take as removals, and may throw to refuse the step
     * @param beforeRemoval is shown each link, and must not throw
     */
    public int step(Tree tree, KeyRange range, LongConsumer admit, LongConsumer beforeRemoval) {
        if (removedLinks.length < tree.maxKeysPerNode) {
            removedLinks = new long[tree.maxKeysPerNode];
        }
        if (range.isEmpty() || !path.reserveLeaf(tree, range.from, 0, range.fromLength)) {
            range.exhaust();
            return 0;
        }
        long leaf = path.leaf();
        try {
            int boundLength = path.copyBound(tree, true);
            if (boundLength == Descent.STALE) {
                return 0;
            }
            int count = cutOut(tree, leaf, range, admit, beforeRemoval);
            merger.shrinkIfUnderfull(tree, path, range.from, 0, range.fromLength);
            range.advanceToBound(path.bound(), boundLength);
            return count;
        } finally {
            Reservation.release(leaf);
        }
    }

    /** Returns one of the links that the last step removed. */
    public long removedLink(int index) {
        return removedLinks[index];
    }

    private int cutOut(Tree tree, long leaf, KeyRange range, LongConsumer admit, LongConsumer beforeRemoval) {
        int fromSlot = range.fromSlot(tree, path);
        int toSlot = range.toSlot(leaf, tree.pageBytes);
        // The page has each key's suffix, in an entry that is longer than a row's header, but their prefix only once.
        long perKeyBytes = NodePage.prefixLength(leaf, tree.pageBytes);
        admit.accept(tree.pageBytes + perKeyBytes * (toSlot - fromSlot));
        for (int slot = fromSlot; slot < toSlot; slot++) {
            removedLinks[slot - fromSlot] = NodePage.value(leaf, slot);
            beforeRemoval.accept(removedLinks[slot - fromSlot]);
        }
        Latch.lock(leaf);
        NodePage.remove(leaf, tree.pageBytes, fromSlot, toSlot);
        Latch.unlock(leaf);
        tree.size.add(fromSlot - toSlot);
        return toSlot - fromSlot;
    }
}
