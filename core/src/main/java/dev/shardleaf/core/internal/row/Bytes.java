package dev.shardleaf.core.internal.row;

import static dev.shardleaf.core.internal.memory.Memory.LITTLE_ENDIAN;
import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Words in byte arrays, and the order of keys. */
public final class Bytes {
    private Bytes() {}

    public static int getIntLittleEndian(byte[] bytes, int offset) {
        return LITTLE_ENDIAN ? MEMORY.getInt(bytes, offset) : Integer.reverseBytes(MEMORY.getInt(bytes, offset));
    }

    public static void putIntLittleEndian(byte[] bytes, int offset, int value) {
        MEMORY.putInt(bytes, offset, LITTLE_ENDIAN ? value : Integer.reverseBytes(value));
    }

    public static long getLongLittleEndian(byte[] bytes, int offset) {
        return LITTLE_ENDIAN ? MEMORY.getLong(bytes, offset) : Long.reverseBytes(MEMORY.getLong(bytes, offset));
    }

    public static void putLongLittleEndian(byte[] bytes, int offset, long value) {
        MEMORY.putLong(bytes, offset, LITTLE_ENDIAN ? value : Long.reverseBytes(value));
    }

    public static long getLongBigEndian(byte[] bytes, int offset) {
        return LITTLE_ENDIAN ? Long.reverseBytes(MEMORY.getLong(bytes, offset)) : MEMORY.getLong(bytes, offset);
    }

    public static void putLongBigEndian(byte[] bytes, int offset, long value) {
        MEMORY.putLong(bytes, offset, LITTLE_ENDIAN ? Long.reverseBytes(value) : value);
    }

    /**
     * Returns the first eight of {@code length} bytes as a big-endian number, padded with zeros. Keys whose heads
     * differ are in the unsigned order of their heads.
     */
    public static long head(byte[] bytes, int offset, int length) {
        if (length >= Long.BYTES) {
            return getLongBigEndian(bytes, offset);
        }
        if (length > 0 && offset <= bytes.length - Long.BYTES) {
            return getLongBigEndian(bytes, offset) & ~(-1L >>> (length * Byte.SIZE));
        }
        long head = 0;
        for (int i = 0; i < length; i++) {
            head |= (bytes[offset + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
        }
        return head;
    }

    /** Copies a short key as one word, which is far cheaper than a call. So the target needs room for eight bytes at least. */
    public static void copyKey(byte[] key, int offset, int length, byte[] target, int targetOffset) {
        if (length <= Long.BYTES) {
            putLongBigEndian(target, targetOffset, head(key, offset, length));
        } else {
            System.arraycopy(key, offset, target, targetOffset, length);
        }
    }

    /** Compares two keys as unsigned bytes. */
    public static int compare(byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
        long aHead = head(a, aOffset, aLength);
        long bHead = head(b, bOffset, bLength);
        if (aHead != bHead) {
            return Long.compareUnsigned(aHead, bHead);
        }
        return Arrays.compareUnsigned(a, aOffset, aOffset + aLength, b, bOffset, bOffset + bLength);
    }

    /** Returns the least key that is greater than this one. */
    public static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** Returns the least key that is greater than all that start with so many of these bytes, or null if there is none. */
    public static byte @Nullable [] endOfPrefix(byte[] key, int prefixLength) {
        for (int length = prefixLength; length > 0; length--) {
            if (key[length - 1] != (byte) 0xFF) {
                byte[] end = Arrays.copyOf(key, length);
                end[length - 1]++;
                return end;
            }
        }
        return null;
    }

    /** Returns all ones if {@code a < b} and otherwise 0, without a branch, which a search would often mispredict. */
    public static int belowMask(long a, long b) {
        long difference = a - b;
        return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >> 63); // The sign, corrected for overflow.
    }
}
