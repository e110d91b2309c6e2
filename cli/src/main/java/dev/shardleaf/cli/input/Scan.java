package dev.shardleaf.cli.input;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches bytes, eight at a time where that pays. A line ends at LF, at CR, or at CR and LF together. */
final class Scan {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7F * EACH_BYTE;

    private Scan() {}

    static boolean isBreak(byte b) {
        return b == '\n' || b == '\r';
    }

    /** Returns where the next line starts, given where a line's break does. */
    static int afterBreak(byte[] bytes, int at, int end) {
        return Math.min(end, at + 1 < end && bytes[at] == '\r' && bytes[at + 1] == '\n' ? at + 2 : at + 1);
    }

    /** Returns the position of the first quote in a range, or its end. */
    static int nextQuote(byte[] bytes, int from, int to) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long quotes = matches(bytes, at, '"');
            if (quotes != 0) {
                return at + Long.numberOfTrailingZeros(quotes) / Byte.SIZE;
            }
        }
        while (at < to && bytes[at] != '"') {
            at++;
        }
        return at;
    }

    /** Counts the line breaks in a range that does not end between a CR and its LF. */
    static int countBreaks(byte[] bytes, int from, int to) {
        int count = 0;
        int at = from;
        for (; at < to - Long.BYTES; at += Long.BYTES) {
            long loneReturns = matches(bytes, at, '\r') & ~matches(bytes, at + 1, '\n');
            count += Long.bitCount(matches(bytes, at, '\n') | loneReturns);
        }
        for (; at < to; at++) {
            count += isBreak(bytes[at]) && afterBreak(bytes, at, to) == at + 1 ? 1 : 0;
        }
        return count;
    }

    /** Returns a word with the top bit set in each byte that is the wanted one. */
    private static long matches(byte[] bytes, int at, char wanted) {
        long difference = (long) WORD.get(bytes, at) ^ (wanted * EACH_BYTE);
        return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
    }
}
