package dev.shardleaf.core.internal.row;

/**
 * A hash under a secret key. Whoever lacks the key cannot choose inputs that collide, as anyone can for {@link Hashing}.
 *
 * <p>It is built like UMAC (Black, Halevi, Krawczyk, Krovetz and Rogaway). Each pair of words is added to a pair of secret ones and
 * multiplied, and the products are summed. Two inputs have the same 128-bit sum under about one key in 2<sup>62</sup>, whatever they are. {@link
 * SipHash} folds the sum into one word after each block. A hash that is to be added to others ends that way too, since
 * the total must show no pattern. One that only has to tell inputs apart ends with one more multiplication.
 */
public final class KeyedHash implements KeyHasher {
    private static final int PAIR_BYTES = 2 * Long.BYTES;
    private static final int BLOCK_WORDS = 16;

    // The second words that SipHash gets, when it is not given a sum.
    private static final long PAD = -1;
    private static final long DERIVED_KEY_0 = -2;
    private static final long DERIVED_KEY_1 = -3;

    private final long key0;
    private final long key1;
    private final long[] blockPad = new long[BLOCK_WORDS];
    private final long lastPad0;
    private final long lastPad1;

    public KeyedHash(long key0, long key1) {
        this.key0 = key0;
        this.key1 = key1;
        for (int word = 0; word < BLOCK_WORDS; word++) {
            blockPad[word] = sip(word, PAD);
        }
        this.lastPad0 = sip(BLOCK_WORDS, PAD);
        this.lastPad1 = sip(BLOCK_WORDS + 1, PAD);
    }

    public long key0() {
        return key0;
    }

    public long key1() {
        return key1;
    }

    /** Returns another for each number. None tells anything of this one's key, or of each other's. */
    public KeyedHash derive(long number) {
        return new KeyedHash(sip(number, DERIVED_KEY_0), sip(number, DERIVED_KEY_1));
    }

    @Override
    public long of(byte[] bytes, int offset, int length) {
        return hash(bytes, offset, length, false);
    }

    /** Returns a whole row's share of a digest. It covers the key, the value and any deadline. */
    public long ofRow(RowList rows, int row) {
        return hash(rows.array(), rows.rowOffset(row), rows.rowBytes(row), true);
    }

    private long hash(byte[] bytes, int offset, int length, boolean endsWithSipHash) {
        long low = length;
        long high = 0;
        int end = offset + length;
        for (int at = offset, word = 0; at < end - PAIR_BYTES; at += PAIR_BYTES, word += 2) {
            if (word == BLOCK_WORDS) {
                low = sip(low, high);
                high = 0;
                word = 0;
            }
            long a = Bytes.getLongLittleEndian(bytes, at) + blockPad[word];
            long b = Bytes.getLongLittleEndian(bytes, at + Long.BYTES) + blockPad[word + 1];
            low += a * b;
            high += Math.multiplyHigh(a, b);
        }

        // The last pair ends where the input does, so it may overlap the one before, and its words each other.
        long a = lastPad0 + Bytes.head(bytes, Math.max(offset, end - PAIR_BYTES), length);
        long b = lastPad1 + (length <= Long.BYTES ? 0 : Bytes.getLongBigEndian(bytes, end - Long.BYTES));
        low += a * b;
        high += Math.multiplyHigh(a, b);
        return endsWithSipHash ? sip(low, high) : (low * high) ^ Math.multiplyHigh(low, high);
    }

    private long sip(long first, long second) {
        return SipHash.of(key0, key1, first, second);
    }
}
