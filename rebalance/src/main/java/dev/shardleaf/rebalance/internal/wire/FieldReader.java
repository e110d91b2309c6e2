package dev.shardleaf.rebalance.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.core.internal.row.Bytes;
import java.util.Arrays;

/** Reads the fields of a received frame in order, and never past their end. */
public final class FieldReader {
    private byte[] bytes = {};
    private int position;
    private int end;

    /** Makes room for the next frame's fields, and returns the array to collect them in. */
    byte[] prepare(int length) {
        if (bytes.length < length) {
            bytes = new byte[Math.max(length, Math.min(2 * bytes.length, FrameHeader.FRAME_BYTES))];
        }
        position = 0;
        end = length;
        return bytes;
    }

    public void rewind() {
        position = 0;
    }

    public boolean hasRemaining() {
        return position < end;
    }

    byte[] array() {
        return bytes;
    }

    public int getInt() {
        return Bytes.getIntLittleEndian(bytes, skip(Integer.BYTES));
    }

    public long getLong() {
        return Bytes.getLongLittleEndian(bytes, skip(Long.BYTES));
    }

    /** Reads a number that must lie between {@code min} and {@code max}, inclusive. */
    public int getInt(String name, int min, int max) {
        return checkRange(name, getInt(), min, max);
    }

    static int checkRange(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw WireException.violation("the " + name + " is " + value + ", outside " + min + " to " + max);
        }
        return value;
    }

    public byte[] getBytes() {
        int start = skip(getInt("length of a field", 0, end - position - Integer.BYTES));
        return Arrays.copyOfRange(bytes, start, position);
    }

    public String getString() {
        return new String(getBytes(), UTF_8);
    }

    /** Moves past so many bytes, and returns where in the {@link #array} they start. */
    int skip(int length) {
        if (end - position < length) {
            throw WireException.violation("a frame ends in the middle of a field");
        }
        position += length;
        return position - length;
    }
}
