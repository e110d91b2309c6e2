package dev.shardleaf.internal.encoding;

import dev.shardleaf.ByteSink;
import dev.shardleaf.core.internal.row.Bytes;
import java.util.Arrays;

/**
 * The format of a variable-length part inside a key, which never changes. A zero becomes {@code 00 FF}, and {@code 00
 * 00} ends the part. The end is less than any byte, so a part still comes before those that it is a prefix of.
 */
public final class Escapes {
    public static final int END_BYTES = 2;

    private static final int AFTER_ZERO = 0xFF;
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Escapes() {}

    public static void escapeAndEnd(byte[] plain, int offset, int length, ByteSink sink) {
        int from = offset;
        int end = offset + length;
        for (int zero; (zero = indexOfZero(plain, from, end)) < end; from = zero + 1) {
            sink.putBytes(plain, from, zero + 1 - from).putByte(AFTER_ZERO);
        }
        sink.putBytes(plain, from, end - from).putByte(0).putByte(0);
    }

    /** Writes a text's UTF-8 as a part. */
    public static void escapeAndEnd(String text, RowEncoder out) {
        int from = 0;
        for (int zero; (zero = text.indexOf(0, from)) >= 0; from = zero + 1) {
            out.putUtf8(text, from, zero + 1).putByte(AFTER_ZERO);
        }
        out.putUtf8(text, from, text.length());
        out.putShort(0);
    }

    /** Returns where the first zero in a range is, or else its end. */
    public static int indexOfZero(byte[] bytes, int from, int to) {
        return scan(bytes, from, to, 0);
    }

    /** Like {@link #indexOfZero}, but also stops at a byte that is not ASCII. */
    public static int endOfAscii(byte[] bytes, int from, int to) {
        return scan(bytes, from, to, HIGH_BITS);
    }

    /** Looks, eight bytes at a time, for one that is zero or has a bit of {@code stopBits}. */
    private static int scan(byte[] bytes, int from, int to, long stopBits) {
        int at = from;
        if (to < Long.BYTES) {
            while (at < to && bytes[at] != 0 && (bytes[at] & stopBits) == 0) {
                at++;
            }
            return at;
        }
        while (to - at > Long.BYTES) {
            int before = bytesBeforeStop(Bytes.getLongLittleEndian(bytes, at), stopBits);
            if (before < Long.BYTES) {
                return at + before;
            }
            at += Long.BYTES;
        }
        long last = Bytes.getLongLittleEndian(bytes, to - Long.BYTES); // It is shifted so that zeros follow the range.
        return at == to ? to : at + bytesBeforeStop(last >>> (Byte.SIZE * (at + Long.BYTES - to)), stopBits);
    }

    private static int bytesBeforeStop(long word, long stopBits) {
        return Long.numberOfTrailingZeros(((word - LOW_BITS) & ~word & HIGH_BITS) | (word & stopBits)) >>> 3;
    }

    /** Returns how many bytes come before the part's end; all of them if it has none. */
    public static int lengthBeforeEnd(byte[] escaped, int offset, int available) {
        int end = offset + available;
        for (int at = offset; (at = indexOfZero(escaped, at, end)) + 1 < end; at++) {
            if (escaped[at + 1] == 0) {
                return at - offset;
            }
        }
        return available;
    }

    /** Returns the bytes of a part, given without its end. */
    public static byte[] unescape(byte[] escaped, int offset, int length) {
        byte[] plain = new byte[length];
        int plainLength = unescape(escaped, offset, length, plain);
        return plainLength == length ? plain : Arrays.copyOf(plain, plainLength);
    }

    /** Copies a part, given without its end, to the start of {@code plain}, and returns its length there. */
    public static int unescape(byte[] escaped, int offset, int length, byte[] plain) {
        int plainLength = 0;
        for (int at = offset, end = offset + length; at < end; ) {
            int run = Math.min(indexOfZero(escaped, at, end) + 1, end) - at;
            System.arraycopy(escaped, at, plain, plainLength, run);
            plainLength += run;
            at += run + 1;
        }
        return plainLength;
    }
}
