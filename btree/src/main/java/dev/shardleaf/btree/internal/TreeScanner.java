package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.RowBuffer;

/**
 * Reads a {@link KeyRange} a leaf at a time. Each step descends anew from what is left of the range, so a key that
 * stays in the tree is visited exactly once, however leaves split and merge between steps.
 */
public final class TreeScanner {
    private final Descent path = new Descent();
    private long[] links = new long[0];
    private byte[] key = new byte[0];
    private int pageBytes;
    private int firstSlot;
    private int direction;

    /** Fetches up to {@code limit} entries from the range's next leaf, possibly none, and advances the range past them. */
    public void step(Tree tree, KeyRange range, int limit, IndexAccess.StepFetcher fetcher) {
        prepare(tree);
        for (int attempt = 0; descend(tree, range); attempt++) {
            if (attempt < Latch.OPTIMISTIC_ATTEMPTS) {
                if (readLeaf(tree, range, limit, fetcher)) {
                    return;
                }
            } else if (path.latchLeaf(tree)) {
                try {
                    if (readLeaf(tree, range, limit, fetcher)) {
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
    public void copyKey(int index, RowBuffer out) {
        int at = out.reserveContent(key.length);
        out.commitContent(
                NodePage.copyKey(path.leaf(), firstSlot + index * direction, pageBytes, out.array(), at), 0, true);
    }

    private void prepare(Tree tree) {
        if (pageBytes != tree.pageBytes) {
            links = new long[NodePage.capacityBytes(tree.pageBytes) / NodePage.ENTRY_BYTES];
            key = new byte[Index.maxKeyBytes(tree.pageBytes) + NodePage.HEAD_BYTES];
            pageBytes = tree.pageBytes;
        }
    }

    private boolean descend(Tree tree, KeyRange range) {
        return range.descending
                ? path.toLeafBefore(tree, range.to, range.toLength)
                : path.toLeaf(tree, range.from, 0, range.fromLength);
    }

    private boolean readLeaf(Tree tree, KeyRange range, int limit, IndexAccess.StepFetcher fetcher) {
        int inRange = locate(range);
        int offered = Math.min(inRange, limit);
        copyLinks(path.leaf(), offered);
        int boundLength = path.copyBound(tree, !range.descending);
        if (boundLength == Descent.STALE || !path.validateLeaf()) {
            return false;
        }
        int fetched = offered == 0 ? 0 : fetcher.fetch(links, offered);
        int lastSlot = firstSlot + (fetched - 1) * direction;
        int lastKeyLength = fetched < inRange ? NodePage.copyKey(path.leaf(), lastSlot, pageBytes, key, 0) : 0;
        if (fetched > 0 && !path.validateLeaf()) {
            fetcher.discard();
            return false;
        }
        if (fetched < inRange) {
            range.advancePast(key, lastKeyLength);
        } else {
            range.advanceToBound(path.bound(), boundLength);
        }
        return true;
    }

    private void copyLinks(long leaf, int count) {
        for (int i = 0; i < count; i++) {
            links[i] = NodePage.value(leaf, firstSlot + i * direction);
        }
    }

    /** Finds where the range starts in the leaf, and returns how many of its entries are in the range. */
    private int locate(KeyRange range) {
        int fromSlot = range.fromSlot(path.leaf(), pageBytes);
        int toSlot = range.toSlot(path.leaf(), pageBytes);
        direction = range.descending ? -1 : 1;
        firstSlot = range.descending ? toSlot - 1 : fromSlot;
        return Math.max(0, toSlot - fromSlot);
    }
}
