package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys that a scan has yet to visit, and its direction. It holds nothing of a tree, so it may be abandoned. */
public final class KeyRange implements IndexCursor {
    byte[] from;
    int fromLength;
    byte @Nullable [] to;
    int toLength;
    final boolean descending;
    private boolean exhausted;

    /** The keys from {@code from} up to but not including {@code to}, or to the end for null. */
    public KeyRange(byte[] from, byte @Nullable [] to, boolean descending) {
        this.from = from.clone();
        this.fromLength = from.length;
        this.to = to == null ? null : to.clone();
        this.toLength = to == null ? 0 : to.length;
        this.descending = descending;
    }

    public static KeyRange all() {
        return new KeyRange(new byte[0], null, false);
    }

    /** Returns the same keys, to be visited in the given direction. */
    public KeyRange copy(boolean descend) {
        KeyRange copy = new KeyRange(from, to, descend);
        copy.fromLength = fromLength;
        copy.toLength = toLength;
        copy.exhausted = exhausted;
        return copy;
    }

    /** Returns whether the range has two ends. */
    public boolean isBounded() {
        return fromLength > 0 && to != null;
    }

    /** Returns whether a key is among those that are left. */
    public boolean contains(RowList rows, int row) {
        return !hasPassed(rows, row) && (to == null || rows.compareKey(row, to, 0, toLength) < 0);
    }

    /** Returns the least key that the range could have. */
    public byte[] lowerBound() {
        return Arrays.copyOf(from, fromLength);
    }

    /** Returns whether all its keys start with so many bytes of its {@link #lowerBound}. */
    public boolean hasPrefix(int length) {
        if (fromLength < length) {
            return false;
        }
        byte[] end = Bytes.endOfPrefix(from, length);
        return end == null || (to != null && Bytes.compare(to, 0, toLength, end, 0, end.length) <= 0);
    }

    public boolean isDescending() {
        return descending;
    }

    @Override
    public boolean isEmpty() {
        return exhausted || (to != null && Arrays.compareUnsigned(from, 0, fromLength, to, 0, toLength) >= 0);
    }

    @Override
    public void exhaust() {
        exhausted = true;
    }

    @Override
    public boolean hasPassed(RowList rows, int row) {
        return exhausted || rows.compareKey(row, from, 0, fromLength) < 0;
    }

    @Override
    public void backTo(RowList rows, int row) {
        if (descending) {
            to = Bytes.successor(rows.key(row));
            toLength = to.length;
        } else {
            from = rows.key(row);
            fromLength = from.length;
        }
        exhausted = false;
    }

    /** Returns the first slot of the path's leaf that is in the range. */
    int fromSlot(Tree tree, Descent path) {
        int slot = path.searchLeaf(tree, from, 0, fromLength, null);
        return slot >= 0 ? slot : ~slot;
    }

    /** Returns the first of a leaf's slots that is past the range. */
    int toSlot(long leaf, int pageBytes) {
        return to == null ? NodePage.count(leaf, pageBytes) : NodeSearch.ceiling(leaf, pageBytes, to, 0, toLength);
    }

    /** Leaves out the keys up to a leaf's bound, in the direction of the scan. */
    void advanceToBound(byte[] bound, int length) {
        if (length == Descent.UNBOUNDED) {
            exhaust();
        } else {
            advanceTo(bound, length);
        }
    }

    private void advanceTo(byte[] separator, int length) {
        if (descending) {
            to = copy(separator, length, to);
            toLength = length;
        } else {
            from = copy(separator, length, from);
            fromLength = length;
        }
    }

    /** Leaves out the keys up to and including this one, in the direction of the scan. */
    void advancePast(byte[] key, int length) {
        advanceTo(key, length);
        if (!descending) {
            from[fromLength++] = 0; // The least key that is greater.
        }
    }

    private static byte[] copy(byte[] key, int length, byte @Nullable [] reusable) {
        byte[] target = reusable != null && reusable.length > length ? reusable : new byte[length + Long.BYTES];
        System.arraycopy(key, 0, target, 0, length);
        return target;
    }
}
