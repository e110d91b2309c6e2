package dev.shardleaf.kafka;

import dev.shardleaf.Range;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * Fits keys of any length into a table. A key up to the stem's length is stored as it is. A longer one is cut there:
 *
 * <pre>
 * row key:   | stem | SHA-256 of the key |
 * row value: | length of the rest, 4 bytes | rest of the key | value |
 * </pre>
 *
 * <p>So rows are in the order of their keys, except among long keys of one stem, which lie together for a scan to sort.
 */
final class LongKeys {
    private static final int DIGEST_BYTES = 32;

    private final int stemBytes;

    LongKeys(int maxRowKeyBytes) {
        this.stemBytes = maxRowKeyBytes - DIGEST_BYTES;
    }

    /** Gives the same answer for a key and for its row key. */
    boolean isLong(byte[] key) {
        return key.length > stemBytes;
    }

    boolean haveOneStem(byte[] a, byte[] b) {
        return isLong(a) && isLong(b) && Arrays.equals(a, 0, stemBytes, b, 0, stemBytes);
    }

    byte[] rowKey(byte[] key) {
        if (!isLong(key)) {
            return key;
        }
        return ByteBuffer.allocate(stemBytes + DIGEST_BYTES)
                .put(key, 0, stemBytes)
                .put(digest(key))
                .array();
    }

    byte[] rowValue(byte[] key, byte[] value) {
        if (!isLong(key)) {
            return value;
        }
        int restBytes = key.length - stemBytes;
        return ByteBuffer.allocate(Integer.BYTES + restBytes + value.length)
                .putInt(restBytes)
                .put(key, stemBytes, restBytes)
                .put(value)
                .array();
    }

    byte[] key(byte[] rowKey, byte[] rowValue) {
        if (!isLong(rowKey)) {
            return rowKey;
        }
        int restBytes = ByteBuffer.wrap(rowValue).getInt();
        return ByteBuffer.allocate(stemBytes + restBytes)
                .put(rowKey, 0, stemBytes)
                .put(rowValue, Integer.BYTES, restBytes)
                .array();
    }

    byte[] value(byte[] rowKey, byte[] rowValue) {
        if (!isLong(rowKey)) {
            return rowValue;
        }
        return Arrays.copyOfRange(
                rowValue, Integer.BYTES + ByteBuffer.wrap(rowValue).getInt(), rowValue.length);
    }

    /** Returns row keys that cover the span. Where a bound is long, they cover all the keys of its stem. */
    Range<byte[]> rowKeys(Span span) {
        Range<byte[]> range = span.prefix().length == 0 ? Range.all() : Range.startingWith(stem(span.prefix()));
        if (span.from() != null) {
            range = range.from(stem(span.from()));
        }
        if (span.through() != null) {
            range = range.through(lastOfStem(span.through()));
        }
        return span.descending() ? range.descending() : range;
    }

    private byte[] stem(byte[] key) {
        return isLong(key) ? Arrays.copyOf(key, stemBytes) : key;
    }

    private byte[] lastOfStem(byte[] key) {
        if (!isLong(key)) {
            return key;
        }
        byte[] last = Arrays.copyOf(key, stemBytes + DIGEST_BYTES);
        Arrays.fill(last, stemBytes, last.length, (byte) 0xFF);
        return last;
    }

    private static byte[] digest(byte[] key) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(key);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }
}
