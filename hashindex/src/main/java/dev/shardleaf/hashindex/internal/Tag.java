package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.row.KeyOrder;

/**
 * The 40 bits of a key's hash that its entry keeps: the rank above the fingerprint, so that tags sort as ranks do.
 *
 * <pre>
 * hash:  63                    40 39          32 31                            0
 *        | unused                | fingerprint  | rank, reversed: page, bucket |
 * </pre>
 */
final class Tag {
    /** One past the greatest rank. */
    static final long END_RANK = 1L << Integer.SIZE;

    private Tag() {}

    static long of(long hash) {
        int fingerprint = (int) (hash >>> Integer.SIZE) & 0xFF;
        return of(KeyOrder.rankOf(hash), Math.max(1, fingerprint)); // 0 marks a vacant place.
    }

    static long of(long rank, int fingerprint) {
        return rank << Byte.SIZE | fingerprint;
    }

    static long rank(long tag) {
        return tag >>> Byte.SIZE;
    }

    static int fingerprint(long tag) {
        return (int) tag & 0xFF;
    }
}
