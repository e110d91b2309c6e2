package dev.shardleaf.rebalance.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** Collects the fields of one frame after another in the same buffer, behind room for a header. */
@SuppressWarnings("ByteBufferBackingArray") // The buffer is allocated here, at offset 0.
public final class FieldWriter {
    private final FrameHeader header = new FrameHeader();
    private final CRC32C crc = new CRC32C();
    private ByteBuffer buffer = allocate(256);
    private int lastSection;

    public FieldWriter() {
        clear();
    }

    public FieldWriter clear() {
        buffer.clear().position(FrameHeader.BYTES);
        lastSection = 0;
        return this;
    }

    /** The bytes written since {@link #clear}. */
    public int size() {
        return buffer.position() - FrameHeader.BYTES;
    }

    public FieldWriter putInt(int value) {
        withRoom(Integer.BYTES).putInt(value);
        return this;
    }

    public FieldWriter putLong(long value) {
        withRoom(Long.BYTES).putLong(value);
        return this;
    }

    public FieldWriter putBytes(byte[] value) {
        withRoom(Integer.BYTES + value.length).putInt(value.length).put(value);
        return this;
    }

    public FieldWriter putString(String value) {
        return putBytes(value.getBytes(UTF_8));
    }

    /** Starts a section, which owns the frame's next {@code rowCount} rows. */
    public FieldWriter section(SectionKind kind, int table, int partition, int rowCount) {
        lastSection = withRoom(Sections.VALUES).position();
        buffer.put((byte) kind.code).put((byte) 0).put((byte) table).put((byte) 0);
        buffer.putInt(partition).putInt(rowCount);
        return this;
    }

    /** Adds a value to the last section. */
    public FieldWriter value(long value) {
        int count = lastSection + Sections.VALUE_COUNT;
        buffer.put(count, (byte) (buffer.get(count) + 1));
        return putLong(value);
    }

    /** Gives one more row to a CHANGES section for the partition, which is the last section or a new one. */
    public void change(int table, int partition, long position) {
        boolean continues = lastSection != 0
                && buffer.get(lastSection + Sections.KIND) == SectionKind.CHANGES.code
                && buffer.get(lastSection + Sections.TABLE) == (byte) table
                && buffer.getInt(lastSection + Sections.PARTITION) == partition;
        if (continues) {
            int rowCount = lastSection + Sections.ROW_COUNT;
            buffer.putInt(rowCount, buffer.getInt(rowCount) + 1).putLong(lastSection + Sections.VALUES, position);
        } else {
            section(SectionKind.CHANGES, table, partition, 1).value(position);
        }
    }

    /** Returns the fields as a whole frame without rows. The buffer is this writer's, and {@link #clear} reuses it. */
    public ByteBuffer toFrame(FrameType type, long session, long number) {
        crc.reset();
        crc.update(buffer.array(), FrameHeader.BYTES, size());
        header.write(buffer, type, session, number, 0, size(), (int) crc.getValue());
        return buffer.flip();
    }

    /** The fields start at {@link FrameHeader#BYTES}. */
    byte[] array() {
        return buffer.array();
    }

    private ByteBuffer withRoom(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = allocate(Math.max(2 * buffer.capacity(), buffer.position() + bytes))
                    .put(buffer.flip());
        }
        return buffer;
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
