package dev.shardleaf.rebalance.internal.wire;

import java.util.Arrays;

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

    /** The size of the largest section that this version writes. */
    public static final int MAX_BYTES = VALUES + KNOWN_VALUES * Long.BYTES;

    private final FieldReader fields;
    private final long[] values = new long[KNOWN_VALUES];
    private SectionKind kind = SectionKind.ROWS;
    private int table;
    private int partition;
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
        kind = SectionKind.of(fields.getUnsignedByte());
        if (fields.getUnsignedByte() != 0) {
            throw WireException.violation("a section has unknown flags");
        }
        table = fields.getUnsignedByte();
        int valueCount = fields.getUnsignedByte();
        partition = fields.getInt("partition of a section", 0, Integer.MAX_VALUE);
        firstRow = endRow;
        endRow += fields.getInt("row count of a section", 0, frameRows - firstRow);
        readValues(valueCount);
        return true;
    }

    private void readValues(int count) {
        if (count < kind.minValues) {
            throw WireException.violation("a " + kind + " section has " + count + " values");
        }
        Arrays.fill(values, 0);
        for (int i = 0; i < count; i++) {
            long value = fields.getLong();
            if (i < KNOWN_VALUES) { // A later version may add values, and this one skips them.
                values[i] = value;
            }
        }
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
        return values[0];
    }

    /** How many rows the partition has, in BEGIN, MATCH, END, SEALED and HELD. */
    public long partitionRows() {
        return values[kind == SectionKind.HELD ? 0 : 1];
    }

    /** The digest of those rows, in SEALED and HELD. */
    public long digest() {
        return values[kind == SectionKind.HELD ? 1 : 2];
    }

    /** What ties a SYNCED to its SYNC. */
    public long mark() {
        return values[0];
    }

    /** What ties a COMMIT_BEGIN to those of the commit's other shares. */
    public long commitId() {
        return values[0];
    }

    /** A bound on the ids that were generated for the partition, or 0 if the section does not tell. */
    public long idBound() {
        return switch (kind) {
            case BEGIN, MATCH, END -> values[2];
            case CHANGES -> values[1];
            default -> 0;
        };
    }

    /** The exception for a section that has no place where it was found. */
    public WireException unexpected() {
        return WireException.violation(
                "a " + kind + " section for partition " + partition + " of table " + table + " is out of place");
    }
}
