package dev.shardleaf.core.internal.row;

/** An order of keys: by a rank, and then as unsigned bytes. Both orders are part of the stored and wire formats. */
public enum KeyOrder {
    /** A tree's order. All keys have the same rank. */
    BYTES,
    /** A hash index's order, which its splits and merges do not change. */
    HASH;

    /** Returns the hash from which a key's partition, rank and fingerprint are cut. */
    public static long hashOf(RowList rows, int row) {
        return hashOf(rows.array(), rows.keyOffset(row), rows.keyLength(row));
    }

    public static long hashOf(byte[] key, int offset, int length) {
        return Hashing.hash(key, offset, length, 0);
    }

    /** Returns the rank in {@link #HASH} order, from 0 to 2<sup>32</sup> - 1: the hash's low half, with its bits reversed. */
    public static long rankOf(long hash) {
        return Integer.toUnsignedLong(Integer.reverse((int) hash));
    }

    public long rank(RowList rows, int row) {
        return this == BYTES ? 0 : rankOf(hashOf(rows, row));
    }

    public int compare(RowList rows, int row, RowList other, int otherRow) {
        int byRank = Long.compare(rank(rows, row), rank(other, otherRow));
        return byRank != 0 ? byRank : rows.compareKeys(row, other, otherRow);
    }

    public int compareKey(RowList rows, int row, byte[] key) {
        int byRank = this == BYTES ? 0 : Long.compare(rank(rows, row), rankOf(hashOf(key, 0, key.length)));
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

    /** Returns a number whose signed order is this order, wherever two differ, for a key whose hash is known. */
    public long firstWord(byte[] key, int offset, int length, long hash) {
        return this == BYTES ? Bytes.head(key, offset, length) + Long.MIN_VALUE : rankOf(hash);
    }

    private long firstWord(RowList rows, int row) {
        return this == BYTES ? rows.keyWord(row, 0) : rank(rows, row);
    }
}
