package dev.shardleaf.internal.records;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.internal.encoding.Escapes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads through the bytes of one record, and never past them. Numbers are big-endian. */
final class EncodedInput {
    private final byte[] bytes;
    private final int end;
    private int at;

    EncodedInput(byte[] bytes, int offset, int length) {
        this.bytes = bytes;
        this.at = offset;
        this.end = offset + length;
    }

    boolean hasMore() {
        return at < end;
    }

    int getByte() {
        return bytes[take(1)] & 0xFF;
    }

    /** Reads a byte that chooses one of a few cases, numbered from zero. */
    int getTag(int cases) {
        int tag = getByte();
        if (tag >= cases) {
            throw new MalformedRecordException("a byte is " + tag + " where it must be less than " + cases);
        }
        return tag;
    }

    int getShort() {
        int from = take(Short.BYTES);
        return (bytes[from] & 0xFF) << Byte.SIZE | (bytes[from + 1] & 0xFF);
    }

    /** Passes over the next two bytes if they are these, and returns whether they were. */
    boolean skipShort(int expected) {
        int from = at;
        if (getShort() == expected) {
            return true;
        }
        at = from;
        return false;
    }

    int getInt() {
        return Integer.reverseBytes(Bytes.getIntLittleEndian(bytes, take(Integer.BYTES)));
    }

    long getLong() {
        return Bytes.getLongBigEndian(bytes, take(Long.BYTES));
    }

    byte[] getBytes(long count) {
        if (count < 0 || count > end - at) {
            throw cutShort();
        }
        int from = take((int) count);
        return Arrays.copyOfRange(bytes, from, at);
    }

    byte[] getEscapedBytes() {
        int length = Escapes.lengthBeforeEnd(bytes, at, end - at);
        return Escapes.unescape(bytes, take(length + Escapes.END_BYTES), length);
    }

    @SuppressWarnings("deprecation") // It is the one constructor that does not look through ASCII a second time.
    String getEscapedText() {
        int stop = Escapes.endOfAscii(bytes, at, end);
        if (stop + 1 < end && (bytes[stop] | bytes[stop + 1]) == 0) {
            int length = stop - at;
            return new String(bytes, 0, take(length + Escapes.END_BYTES), length);
        }
        return new String(getEscapedBytes(), StandardCharsets.UTF_8);
    }

    private int take(int count) {
        int from = at;
        if (count > end - from) {
            throw cutShort();
        }
        at = from + count;
        return from;
    }

    private static MalformedRecordException cutShort() {
        return new MalformedRecordException("they end in the middle of a component");
    }
}
