package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.Arrays;

/**
 * Reads a {@link KeyRange} a few neighbouring leaves at a time. Each step descends anew from what is left of the range, so a key that
 * stays in the tree is visited exactly once, however leaves split and merge between steps. A step that a writer has spoilt is tried again
 * with one leaf, and at last under its latch.
 */
public final class TreeScanner {
    private static final int MAX_LEAVES = 32;

    private final Descent path = new Descent();

    // For each leaf of the step: its page, its version, the slot that comes first, and where its links end.
    private final long[] leaves = new long[MAX_LEAVES];
    private final long[] versions = new long[MAX_LEAVES];
    private final int[] firstSlots = new int[MAX_LEAVES];
    private final int[] ends = new int[MAX_LEAVES];
    private int leafCount;

    private long[] links = {};
    private int linkCount;

    /** Whether the limit has left out entries of the last leaf. */
    private boolean isCut;

    private byte[] key = {};
    private int pageBytes;
    private int direction;

    /** Fetches up to {@code limit} entries from the range's next leaves, possibly none, and advances the range past them. */
    public void step(Tree tree, KeyRange range, int limit, IndexAccess.StepFetcher fetcher) {
        prepare(tree, range);
        for (int attempt = 0; descend(tree, range); attempt++) {
            if (attempt < Latch.OPTIMISTIC_ATTEMPTS) {
                if (listLinks(tree, range, limit, attempt == 0 ? MAX_LEAVES : 1) && fetch(tree, range, fetcher)) {
                    return;
                }
            } else if (path.latchLeaf(tree)) {
                try {
                    if (listLinks(tree, range, limit, 1) && fetch(tree, range, fetcher)) {
                        return;
                    }
                } finally {
                    Latch.unlockUnchanged(path.leaf());
                }
            }
        }
        range.exhaust();
    }

    /** For a fetcher that wants keys: appends the key of one of its links to {@code out}, as a row with no value. */
    public void copyKey(int position, RowBuffer out) {
        int at = out.reserveContent(key.length);
        out.commitContent(copyKey(position, out.array(), at), 0, true);
    }

    private int copyKey(int position, byte[] target, int offset) {
        int leaf = 0;
        while (ends[leaf] <= position) {
            leaf++;
        }
        int slot = firstSlots[leaf] + (position - (leaf == 0 ? 0 : ends[leaf - 1])) * direction;
        return NodePage.copyKey(leaves[leaf], slot, pageBytes, target, offset);
    }

    private void prepare(Tree tree, KeyRange range) {
        direction = range.descending ? -1 : 1;
        if (pageBytes != tree.pageBytes) {
            key = new byte[Index.maxKeyBytes(tree.pageBytes) + NodePage.HEAD_BYTES];
            pageBytes = tree.pageBytes;
        }
    }

    private boolean descend(Tree tree, KeyRange range) {
        return range.descending
                ? path.toLeafBefore(tree, range.to, range.toLength)
                : path.toLeaf(tree, range.from, 0, range.fromLength);
    }

    /** Lists the range's links in the path's leaf and in those that follow it under the same parent. Returns false if one has changed. */
    private boolean listLinks(Tree tree, KeyRange range, int limit, int maxLeaves) {
        leafCount = 0;
        linkCount = 0;
        boolean goesOn;
        do {
            long leaf = path.leaf();
            int fromSlot = leafCount == 0 || range.descending ? range.fromSlot(tree, path) : 0;
            int toSlot = range.toSlot(leaf, pageBytes);
            isCut = toSlot - fromSlot > limit - linkCount;
            addLeaf(
                    range.descending ? toSlot - 1 : fromSlot,
                    isCut ? limit - linkCount : Math.max(0, toSlot - fromSlot));
            goesOn = range.descending ? fromSlot == 0 : toSlot == NodePage.count(leaf, pageBytes);
            if (!path.validateLeaf()) {
                return false;
            }
        } while (goesOn && linkCount < limit && leafCount < maxLeaves && path.toSibling(tree, direction));
        return true;
    }

    private void addLeaf(int firstSlot, int count) {
        if (links.length < linkCount + count) {
            links = Arrays.copyOf(links, 2 * (linkCount + count));
        }
        NodePage.copyValues(path.leaf(), firstSlot, direction, links, linkCount, count);
        linkCount += count;
        if (isCut && count > 0) { // The scan goes on from this key, whose tail can come with the rows.
            Prefetcher.touch(path.leaf(), Ties.tailOf(path.leaf(), pageBytes, firstSlot + (count - 1) * direction));
        }
        leaves[leafCount] = path.leaf();
        versions[leafCount] = path.leafVersion();
        firstSlots[leafCount] = firstSlot;
        ends[leafCount++] = linkCount;
    }

    /** Hands over the links, and advances the range past those that were fetched. Returns false if a leaf has changed. */
    private boolean fetch(Tree tree, KeyRange range, IndexAccess.StepFetcher fetcher) {
        int boundLength = path.copyBound(tree, !range.descending);
        if (boundLength == Descent.STALE) {
            return false;
        }
        int fetched = linkCount == 0 ? 0 : fetcher.fetch(links, linkCount);
        boolean stopsShort = isCut || fetched < linkCount;
        int lastKeyLength = stopsShort ? copyKey(fetched - 1, key, 0) : 0;
        if (fetched > 0 && !areLeavesUnchanged()) {
            fetcher.discard();
            return false;
        }
        if (stopsShort) {
            range.advancePast(key, lastKeyLength);
        } else {
            range.advanceToBound(path.bound(), boundLength);
        }
        return true;
    }

    private boolean areLeavesUnchanged() {
        int leaf = 0;
        while (leaf < leafCount && Latch.validate(leaves[leaf], versions[leaf])) {
            leaf++;
        }
        return leaf == leafCount;
    }
}
