package dev.shardleaf.internal.encoding;

import dev.shardleaf.ByteSink;

/**
 * The format of a variable-length part inside a key, which never changes. A zero becomes {@code 00 FF}, and {@code 00
 * 00} ends the part. The end is less than any byte, so a part still comes before those that it is a prefix of.
 */
public final class Escapes {
    public static final int END_BYTES = 2;

    private static final int AFTER_ZERO = 0xFF;

    private Escapes() {}

    public static void escapeAndEnd(byte[] plain, int offset, int length, ByteSink sink) {
        int from = offset;
        for (int at = offset; at < offset + length; at++) {
            if (plain[at] == 0) {
                sink.putBytes(plain, from, at + 1 - from).putByte(AFTER_ZERO);
                from = at + 1;
            }
        }
        sink.putBytes(plain, from, offset + length - from).putByte(0).putByte(0);
    }

    /** Returns how many bytes come before the part's end; all of them if it has none. */
    public static int lengthBeforeEnd(byte[] escaped, int offset, int available) {
        for (int i = 0; i + 1 < available; i++) {
            if (escaped[offset + i] == 0 && escaped[offset + i + 1] == 0) {
                return i;
            }
        }
        return available;
    }

    /** Copies a part, given without its end, to the start of {@code plain}, and returns its length there. */
    public static int unescape(byte[] escaped, int offset, int length, byte[] plain) {
        int plainLength = 0;
        for (int at = offset; at < offset + length; at += escaped[at] == 0 ? 2 : 1) {
            plain[plainLength++] = escaped[at];
        }
        return plainLength;
    }
}
