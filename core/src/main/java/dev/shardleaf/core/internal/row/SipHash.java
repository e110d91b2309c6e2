package dev.shardleaf.core.internal.row;

/** SipHash-1-3 (Aumasson and Bernstein) of 16 bytes, given as two little-endian words. To whoever lacks the key, its results are random. */
final class SipHash {
    private static final long LENGTH_WORD = 16L << 56;
    private static final int WORD_ROUNDS = 3;
    private static final int FINAL_ROUNDS = 3;

    private SipHash() {}

    static long of(long key0, long key1, long first, long second) {
        long v0 = key0 ^ 0x736F6D6570736575L;
        long v1 = key1 ^ 0x646F72616E646F6DL;
        long v2 = key0 ^ 0x6C7967656E657261L;
        long v3 = key1 ^ 0x7465646279746573L;
        for (int round = 0; round < WORD_ROUNDS + FINAL_ROUNDS; round++) {
            long word = round == 0 ? first : round == 1 ? second : round == 2 ? LENGTH_WORD : 0;
            v2 ^= round == WORD_ROUNDS ? 0xFF : 0;
            v3 ^= word;
            v0 += v1;
            v2 += v3;
            v1 = Long.rotateLeft(v1, 13) ^ v0;
            v3 = Long.rotateLeft(v3, 16) ^ v2;
            v0 = Long.rotateLeft(v0, 32) + v3;
            v2 += v1;
            v1 = Long.rotateLeft(v1, 17) ^ v2;
            v3 = Long.rotateLeft(v3, 21) ^ v0;
            v2 = Long.rotateLeft(v2, 32);
            v0 ^= word;
        }
        return v0 ^ v1 ^ v2 ^ v3;
    }
}
