package dev.shardleaf.rebalance.internal.wire;

import static dev.shardleaf.core.internal.row.Bytes.getIntLittleEndian;
import static dev.shardleaf.core.internal.row.Bytes.getLongLittleEndian;
import static dev.shardleaf.rebalance.internal.wire.FieldReader.checkRange;

import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.internal.lineage.Lineage;
import java.nio.charset.StandardCharsets;

/**
 * A cursor over the sections that fill the rest of a frame's fields. Sections divide the frame's rows among them, in
 * order.
 *
 * <pre>
 * 0      1       2       3             4           8           12
 * | kind | flags | table | value count | partition | row count | value | value | ...
 * </pre>
 */
public final class Sections {
    static final int KIND = 0;
    private static final int FLAGS = KIND + Byte.BYTES;
    static final int TABLE = FLAGS + Byte.BYTES;
    static final int VALUE_COUNT = TABLE + Byte.BYTES;
    static final int PARTITION = VALUE_COUNT + Byte.BYTES;
    static final int ROW_COUNT = PARTITION + Integer.BYTES;
    static final int VALUES = ROW_COUNT + Integer.BYTES;

    private static final int KNOWN_VALUES = 3;

    /** The most values that a section has. */
    public static final int MAX_VALUES = 255;

    /** The most that a section takes if its values are no lineage, sketch or text. */
    public static final int MAX_BYTES = VALUES + KNOWN_VALUES * Long.BYTES;

    public static final int MAX_LINEAGE_BYTES = VALUES + Lineage.MAX_WORDS * Long.BYTES;

    private final FieldReader fields;
    private SectionKind kind = SectionKind.ROWS;
    private int table;
    private int partition;
    private int valueCount;
    private int valuesStart;
    private int firstRow;
    private int endRow;
    private int frameRows;

    Sections(FieldReader fields) {
        this.fields = fields;
    }

    Sections start(int frameRows) {
        this.frameRows = frameRows;
        endRow = 0;
        return this;
    }

    public boolean next() {
        if (!fields.hasRemaining()) {
            if (endRow != frameRows) {
                throw WireException.violation("a frame has " + frameRows + " rows, and its sections " + endRow);
            }
            return false;
        }
        byte[] bytes = fields.array();
        int start = fields.skip(VALUES);
        kind = SectionKind.of(bytes[start + KIND] & 0xFF);
        if (bytes[start + FLAGS] != 0) {
            throw WireException.violation("a section has unknown flags");
        }
        table = bytes[start + TABLE] & 0xFF;
        valueCount = bytes[start + VALUE_COUNT] & 0xFF;
        partition = checkRange(
                "partition of a section", getIntLittleEndian(bytes, start + PARTITION), 0, Integer.MAX_VALUE);
        firstRow = endRow;
        endRow += checkRange(
                "row count of a section", getIntLittleEndian(bytes, start + ROW_COUNT), 0, frameRows - firstRow);
        if (valueCount < kind.minValues) {
            throw WireException.violation("a " + kind + " section has " + valueCount + " values");
        }
        valuesStart = fields.skip(valueCount * Long.BYTES); // A later version may add values, and this one skips them.
        return true;
    }

    private long value(int index) {
        return index < valueCount ? getLongLittleEndian(fields.array(), valuesStart + index * Long.BYTES) : 0;
    }

    public SectionKind kind() {
        return kind;
    }

    /** The table's place in the demander's {@link Hello}. */
    public int table() {
        return table;
    }

    public int partition() {
        return partition;
    }

    public int firstRow() {
        return firstRow;
    }

    /** How many of the frame's rows are this section's. */
    public int rowCount() {
        return endRow - firstRow;
    }

    /** One past the section's last row. */
    public int endRow() {
        return endRow;
    }

    /** The source's position, in a kind that has one. */
    public long position() {
        return value(0);
    }

    /** How many rows the partition has, in BEGIN, PATCH, END, SEALED and HELD. */
    public long partitionRows() {
        return value(1);
    }

    /** The digest of those rows, in SEALED. */
    public long digest() {
        return value(2);
    }

    /** The lineage in LINEAGE and HELD. */
    public Lineage lineage() {
        try {
            return Lineage.of(valuesFrom(kind == SectionKind.HELD ? 2 : 0));
        } catch (IllegalArgumentException e) {
            throw WireException.violation(String.valueOf(e.getMessage()));
        }
    }

    /** The size of the sketch that COMPARE asks for. */
    public long cells() {
        return value(0);
    }

    /** The key in COMPARE and SEAL. */
    public KeyedHash hash() {
        int first = kind == SectionKind.COMPARE ? 1 : 0;
        return new KeyedHash(value(first), value(first + 1));
    }

    public long[] valuesFrom(int first) {
        long[] values = new long[valueCount - first];
        for (int i = 0; i < values.length; i++) {
            values[i] = value(first + i);
        }
        return values;
    }

    /** The reason in FAILED: UTF-8, filled up with spaces. */
    public String text() {
        return Goodbye.printable(
                        new String(fields.array(), valuesStart, valueCount * Long.BYTES, StandardCharsets.UTF_8))
                .strip();
    }

    /** What ties a SYNCED to its SYNC. */
    public long mark() {
        return value(0);
    }

    /** What ties a COMMIT_BEGIN to those of the commit's other shares. */
    public long commitId() {
        return value(0);
    }

    /** A bound on the ids that were generated for the partition, or 0 if the section does not tell. */
    public long idBound() {
        return switch (kind) {
            case BEGIN, PATCH, END -> value(2);
            case CHANGES -> value(1);
            default -> 0;
        };
    }

    /** The exception for a section that has no place where it was found. */
    public WireException unexpected() {
        return WireException.violation(
                "a " + kind + " section for partition " + partition + " of table " + table + " is out of place");
    }
}
