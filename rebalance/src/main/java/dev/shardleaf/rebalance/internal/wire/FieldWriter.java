package dev.shardleaf.rebalance.internal.wire;

import static dev.shardleaf.core.internal.row.Bytes.getIntLittleEndian;
import static dev.shardleaf.core.internal.row.Bytes.putIntLittleEndian;
import static dev.shardleaf.core.internal.row.Bytes.putLongLittleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Collects the fields of one frame after another in the same buffer, behind room for a header. */
public final class FieldWriter {
    private final FrameHeader header = new FrameHeader();
    private final CRC32C crc = new CRC32C();
    private byte[] bytes = new byte[256];
    private int end = FrameHeader.BYTES;
    private int lastSection;

    public FieldWriter clear() {
        end = FrameHeader.BYTES;
        lastSection = 0;
        return this;
    }

    /** The bytes written since {@link #clear}. */
    public int size() {
        return end - FrameHeader.BYTES;
    }

    public FieldWriter putInt(int value) {
        int at = extend(Integer.BYTES);
        putIntLittleEndian(bytes, at, value);
        return this;
    }

    public FieldWriter putLong(long value) {
        int at = extend(Long.BYTES);
        putLongLittleEndian(bytes, at, value);
        return this;
    }

    public FieldWriter putBytes(byte[] value) {
        int at = putInt(value.length).extend(value.length);
        System.arraycopy(value, 0, bytes, at, value.length);
        return this;
    }

    public FieldWriter putString(String value) {
        return putBytes(value.getBytes(UTF_8));
    }

    /** Starts a section, which owns the frame's next {@code rowCount} rows. */
    public FieldWriter section(SectionKind kind, int table, int partition, int rowCount) {
        lastSection = extend(Sections.VALUES);
        putIntLittleEndian(bytes, lastSection + Sections.KIND, kind.code); // No flag, and no value yet.
        bytes[lastSection + Sections.TABLE] = (byte) table;
        putIntLittleEndian(bytes, lastSection + Sections.PARTITION, partition);
        putIntLittleEndian(bytes, lastSection + Sections.ROW_COUNT, rowCount);
        return this;
    }

    /** Adds a value to the last section. */
    public FieldWriter value(long value) {
        bytes[lastSection + Sections.VALUE_COUNT]++;
        return putLong(value);
    }

    public FieldWriter values(long... values) {
        for (long value : values) {
            value(value);
        }
        return this;
    }

    /** Returns as much of a text as a section can have, as its values. */
    public static long[] valuesOf(String text) {
        byte[] utf8 = (text + " ".repeat(Long.BYTES)).getBytes(UTF_8);
        long[] values = new long[Math.min(Sections.MAX_VALUES, utf8.length / Long.BYTES)];
        ByteBuffer.wrap(utf8).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(values);
        return values;
    }

    /** Gives one more row to a CHANGES section for the partition, which is the last section or a new one. */
    public void change(int table, int partition, long position) {
        boolean continues = lastSection != 0
                && bytes[lastSection + Sections.KIND] == SectionKind.CHANGES.code
                && bytes[lastSection + Sections.TABLE] == (byte) table
                && getIntLittleEndian(bytes, lastSection + Sections.PARTITION) == partition;
        if (continues) {
            int rowCount = lastSection + Sections.ROW_COUNT;
            putIntLittleEndian(bytes, rowCount, getIntLittleEndian(bytes, rowCount) + 1);
            putLongLittleEndian(bytes, lastSection + Sections.VALUES, position);
        } else {
            section(SectionKind.CHANGES, table, partition, 1).value(position);
        }
    }

    /** Returns the fields as a whole frame without rows. Its bytes are this writer's, and {@link #clear} reuses them. */
    public ByteBuffer toFrame(FrameType type, long session, long number) {
        crc.reset();
        crc.update(bytes, FrameHeader.BYTES, size());
        ByteBuffer frame = ByteBuffer.wrap(bytes, 0, end);
        header.write(frame, type, session, number, 0, size(), (int) crc.getValue());
        return frame;
    }

    /** The fields start at {@link FrameHeader#BYTES}. */
    byte[] array() {
        return bytes;
    }

    /** Adds so many bytes, which may replace the array, and returns where they start. */
    private int extend(int length) {
        if (length > bytes.length - end) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, end + length));
        }
        end += length;
        return end - length;
    }
}
