package dev.shardleaf.core.internal.row;

/**
 * A 64-bit hash of bytes, for partitioning and digests. Its values are part of the stored and wire formats, and must
 * never change. Anyone can make inputs collide, so tables of users' keys use {@link Secrets} instead.
 *
 * <p>Each word is folded in by a bijection, so inputs of one length that differ in one word never collide. The final
 * mix is Stafford's variant 13, as in SplitMix64.
 */
public final class Hashing {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final long MIX_1 = 0xBF58476D1CE4E5B9L;
    private static final long MIX_2 = 0x94D049BB133111EBL;

    private Hashing() {}

    public static long hash(byte[] bytes, int offset, int length, long seed) {
        long hash = seed + (length + 1L) * GOLDEN_RATIO;
        int end = offset + length;
        int at = offset;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            hash = fold(hash, Bytes.getLongBigEndian(bytes, at));
        }
        if (at < end) {
            hash = fold(hash, Bytes.head(bytes, at, end - at));
        }
        return mix(hash);
    }

    /** Returns a row's share of a digest. A digest is the sum of these, so it ignores order and history. */
    public static long digestOf(RowList rows, int row) {
        long keyHash = hash(rows.array(), rows.keyOffset(row), rows.keyLength(row), 0);
        return hash(rows.array(), rows.valueOffset(row), rows.valueLength(row), keyHash);
    }

    private static long fold(long hash, long word) {
        long scrambled = word * MIX_1;
        return Long.rotateLeft(hash ^ ((scrambled ^ (scrambled >>> 32)) * MIX_2), 29) * GOLDEN_RATIO;
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * MIX_1;
        mixed = (mixed ^ (mixed >>> 27)) * MIX_2;
        return mixed ^ (mixed >>> 31);
    }
}
