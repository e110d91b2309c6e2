package dev.shardleaf.rebalance.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the fields of a received frame in order, and never past their end. */
public final class FieldReader {
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    /** Makes room for the next frame's fields, and returns the array to collect them in. */
    byte[] prepare(int length) {
        if (buffer.capacity() < length) {
            int capacity = Math.max(length, Math.min(2 * buffer.capacity(), FrameHeader.FRAME_BYTES));
            buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
        }
        return buffer.clear().limit(length).array();
    }

    public void rewind() {
        buffer.rewind();
    }

    boolean hasRemaining() {
        return buffer.hasRemaining();
    }

    int getUnsignedByte() {
        return Byte.toUnsignedInt(with(Byte.BYTES).get());
    }

    public int getInt() {
        return with(Integer.BYTES).getInt();
    }

    public long getLong() {
        return with(Long.BYTES).getLong();
    }

    /** Reads a number that must lie between {@code min} and {@code max}, inclusive. */
    public int getInt(String name, int min, int max) {
        int value = getInt();
        if (value < min || value > max) {
            throw WireException.violation("the " + name + " is " + value + ", outside " + min + " to " + max);
        }
        return value;
    }

    public byte[] getBytes() {
        byte[] value = new byte[getInt("length of a field", 0, buffer.remaining() - Integer.BYTES)];
        buffer.get(value);
        return value;
    }

    public String getString() {
        return new String(getBytes(), UTF_8);
    }

    private ByteBuffer with(int bytes) {
        if (buffer.remaining() < bytes) {
            throw WireException.violation("a frame ends in the middle of a field");
        }
        return buffer;
    }
}
