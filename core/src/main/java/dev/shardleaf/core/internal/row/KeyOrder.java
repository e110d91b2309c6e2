package dev.shardleaf.core.internal.row;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An order of keys: by a rank, and then as unsigned bytes. A hashed order is a hash index's, which its splits and merges do not change. It
 * depends on a secret, so it means nothing to another table or node.
 */
public final class KeyOrder {
    /** A tree's order, which is part of the stored and wire formats. All keys have the same rank. */
    public static final KeyOrder BYTES = new KeyOrder(null);

    private final @Nullable KeyHasher hasher;

    private KeyOrder(@Nullable KeyHasher hasher) {
        this.hasher = hasher;
    }

    public static KeyOrder hashedBy(KeyHasher hasher) {
        return new KeyOrder(hasher);
    }

    public boolean isHashed() {
        return hasher != null;
    }

    /** Returns the hash from which a key's rank and fingerprint are cut. The order must be hashed. */
    public long hashOf(RowList rows, int row) {
        return hashOf(rows.array(), rows.keyOffset(row), rows.keyLength(row));
    }

    public long hashOf(byte[] key, int offset, int length) {
        return Objects.requireNonNull(hasher).of(key, offset, length);
    }

    /** Returns the rank in a hashed order, from 0 to 2<sup>32</sup> - 1: the hash's low half, with its bits reversed. */
    public static long rankOf(long hash) {
        return Integer.toUnsignedLong(Integer.reverse((int) hash));
    }

    public long rank(RowList rows, int row) {
        return hasher == null ? 0 : rankOf(hashOf(rows, row));
    }

    public int compare(RowList rows, int row, RowList other, int otherRow) {
        int byRank = Long.compare(rank(rows, row), rank(other, otherRow));
        return byRank != 0 ? byRank : rows.compareKeys(row, other, otherRow);
    }

    public int compareKey(RowList rows, int row, byte[] key) {
        int byRank = hasher == null ? 0 : Long.compare(rank(rows, row), rankOf(hashOf(key, 0, key.length)));
        return byRank != 0 ? byRank : rows.compareKey(row, key, 0, key.length);
    }

    /** Returns where the strictly ascending run of rows that starts at {@code from} ends. */
    public int endOfAscendingRun(RowList rows, int from, int to) {
        long previous = firstWord(rows, from);
        for (int row = from + 1; row < to; row++) {
            long word = firstWord(rows, row);
            if (word < previous || (word == previous && rows.compareKeys(row, rows, row - 1) <= 0)) {
                return row;
            }
            previous = word;
        }
        return to;
    }

    /** Returns a number whose signed order is this order, wherever two differ. */
    public long firstWord(RowList rows, int row) {
        return hasher == null ? rows.keyWord(row, 0) : rank(rows, row);
    }
}
