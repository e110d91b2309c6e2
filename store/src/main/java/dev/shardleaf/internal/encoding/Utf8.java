package dev.shardleaf.internal.encoding;

/** UTF-8 encoding into an array. The JDK's would allocate, and silently turn half a surrogate pair into a '?'. */
final class Utf8 {
    private Utf8() {}

    static long length(String text, int from, int to) {
        long bytes = (long) to - from;
        for (int i = from; i < to; i++) {
            char c = text.charAt(i);
            if (c < 0x80) {
                continue;
            }
            bytes += c < 0x800 ? 1 : 2;
            if (Character.isSurrogate(c) && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
                throw new IllegalArgumentException(
                        "The string has half a surrogate pair at index %d, which UTF-8 cannot hold. Mend it, or store it as bytes."
                                .formatted(i - 1));
            }
        }
        return bytes;
    }

    /** Writes a text whose {@link #length} is known. */
    @SuppressWarnings("deprecation") // That method drops the high byte of each character, which in ASCII is zero.
    static void encode(String text, int from, int to, long length, byte[] target, int offset) {
        if (length == to - from) {
            text.getBytes(from, to, target, offset);
            return;
        }
        int at = offset;
        for (int i = from; i < to; i++) {
            char c = text.charAt(i);
            if (c < 0x80) {
                target[at++] = (byte) c;
                continue;
            }
            int codePoint = Character.isHighSurrogate(c) ? text.codePointAt(i++) : c;
            int continuations = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
            target[at++] = (byte) (0xFF80 >> continuations | codePoint >> (6 * continuations));
            for (int shift = 6 * (continuations - 1); shift >= 0; shift -= 6) {
                target[at++] = (byte) (0x80 | (codePoint >> shift & 0x3F));
            }
        }
    }
}
