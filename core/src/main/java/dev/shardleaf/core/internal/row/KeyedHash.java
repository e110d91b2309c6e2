package dev.shardleaf.core.internal.row;

import java.security.SecureRandom;

/**
 * SipHash-1-3 (Aumasson and Bernstein) under one key. Whoever lacks the key cannot choose inputs that collide, as anyone can for {@link
 * Hashing}.
 */
public record KeyedHash(long key0, long key1) implements KeyHasher {
    private static final int FINAL_ROUNDS = 3;

    /** Returns one with a new, secret key. */
    public static KeyedHash fresh() {
        SecureRandom random = new SecureRandom();
        return new KeyedHash(random.nextLong(), random.nextLong());
    }

    /** Returns another for each number. None tells anything of this one's key, or of each other's. */
    public KeyedHash derive(long number) {
        byte[] input = new byte[Long.BYTES + 1];
        Bytes.putLongBigEndian(input, 0, number);
        return new KeyedHash(of(input, 0, Long.BYTES), of(input, 0, input.length));
    }

    @Override
    public long of(byte[] bytes, int offset, int length) {
        long v0 = key0 ^ 0x736F6D6570736575L;
        long v1 = key1 ^ 0x646F72616E646F6DL;
        long v2 = key0 ^ 0x6C7967656E657261L;
        long v3 = key1 ^ 0x7465646279746573L;
        int end = offset + length;
        for (int at = offset; at <= end; at += Long.BYTES) {
            long word = at <= end - Long.BYTES ? Bytes.getLongLittleEndian(bytes, at) : lastWord(bytes, at, length);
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
        v2 ^= 0xFF;
        for (int round = 0;
                round < FINAL_ROUNDS;
                round++) { // The same round, which no method could return the four words of.
            v0 += v1;
            v2 += v3;
            v1 = Long.rotateLeft(v1, 13) ^ v0;
            v3 = Long.rotateLeft(v3, 16) ^ v2;
            v0 = Long.rotateLeft(v0, 32) + v3;
            v2 += v1;
            v1 = Long.rotateLeft(v1, 17) ^ v2;
            v3 = Long.rotateLeft(v3, 21) ^ v0;
            v2 = Long.rotateLeft(v2, 32);
        }
        return v0 ^ v1 ^ v2 ^ v3;
    }

    /** Returns the hash of a whole row: its key, its value and any deadline. */
    public long ofRow(RowList rows, int row) {
        return of(rows.array(), rows.rowOffset(row), rows.rowBytes(row));
    }

    /** The key is a secret. */
    @Override
    public String toString() {
        return "KeyedHash";
    }

    private static long lastWord(byte[] bytes, int offset, int length) {
        int rest = length % Long.BYTES;
        return (long) length << 56 | (rest == 0 ? 0 : Long.reverseBytes(Bytes.head(bytes, offset, rest)));
    }
}
