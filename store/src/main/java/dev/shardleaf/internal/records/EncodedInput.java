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

    String getEscapedText() {
        int zero = Escapes.indexOfZero(bytes, at, end);
        if (zero + 1 < end && bytes[zero + 1] == 0) { // Nothing is escaped, so there is no need for a copy.
            int length = zero - at;
            return new String(bytes, take(length + Escapes.END_BYTES), length, StandardCharsets.UTF_8);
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
