package dev.shardleaf.rebalance.internal.wire;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Cuts a stream of bytes into checked frames, and gives access to the last complete one. Rows are copied once, into
 * the batch that the write path reads.
 */
public final class FrameReader {
    private enum Part {
        HEADER,
        ROWS,
        FIELDS
    }

    private static final Spare<RowBuffer> SPARE_ROWS = new Spare<>(RowBuffer::new);

    private final int maxRowBytes;
    private final FrameHeader header = new FrameHeader();
    private final FieldReader fields = new FieldReader();
    private final Sections sections = new Sections(fields);
    private final CRC32C crc = new CRC32C();

    private RowBuffer rows;
    private Part part = Part.HEADER;
    private byte[] target = header.array();
    private int wanted = FrameHeader.BYTES;
    private int filled;

    private FrameReader(int maxRowBytes, RowBuffer rows) {
        this.rows = rows;
        this.maxRowBytes = maxRowBytes;
    }

    public static FrameReader forDemander() {
        return new FrameReader(FrameHeader.MAX_ROW_BYTES, SPARE_ROWS.take());
    }

    /** A supplier takes no rows, so a stranger cannot make it allocate room for them. */
    public static FrameReader forSupplier() {
        return new FrameReader(0, new RowBuffer());
    }

    /** Consumes bytes up to the end of a frame, and returns whether it got there. After an exception, read no more. */
    public boolean read(ByteBuffer in) {
        while (fill(in)) {
            switch (part) {
                case HEADER -> startRows();
                case ROWS -> start(Part.FIELDS, fields.prepare(header.fieldBytes()), header.fieldBytes());
                case FIELDS -> {
                    finishFrame();
                    return true;
                }
            }
        }
        return false;
    }

    private boolean fill(ByteBuffer in) {
        int length = Math.min(in.remaining(), wanted - filled);
        in.get(target, filled, length);
        if (part != Part.HEADER) {
            crc.update(target, filled, length);
        }
        filled += length;
        return filled == wanted;
    }

    private void start(Part next, byte[] array, int length) {
        part = next;
        target = array;
        wanted = length;
        filled = 0;
    }

    private void startRows() {
        header.check(maxRowBytes);
        crc.reset();
        rows.clear();
        int rowBytes = header.rowBytes();
        if (rowBytes > rows.array().length) {
            rows.clearAndShrink(0); // Growing would hold the old array and a doubled new one, 48 MiB at worst.
            rows.reserve(rowBytes > FrameHeader.FRAME_BYTES ? rowBytes : 2 * Integer.highestOneBit(rowBytes - 1 | 1));
        }
        start(Part.ROWS, rows.array(), rowBytes);
    }

    private void finishFrame() {
        if ((int) crc.getValue() != header.bodyCrc()) {
            throw WireException.damage("a frame's body fails its checksum");
        }
        try {
            rows.commitUntrusted(header.rowBytes());
        } catch (IllegalArgumentException e) {
            throw WireException.violation("a frame's rows are malformed: " + e.getMessage());
        }
        start(Part.HEADER, header.array(), FrameHeader.BYTES);
    }

    /** Lets go of the room for rows. Read no more afterwards. */
    public void release() {
        if (maxRowBytes > 0) {
            rows.clearAndShrink(2 * FrameHeader.FRAME_BYTES);
            SPARE_ROWS.keep(rows);
        }
        rows = new RowBuffer();
        target = header.array();
    }

    /** Whether a frame's header has been read, and its body has not. */
    public boolean isInBody() {
        return part != Part.HEADER;
    }

    public FrameType type() {
        return header.type();
    }

    public long session() {
        return header.session();
    }

    public long number() {
        return header.number();
    }

    public int rowBytes() {
        return header.rowBytes();
    }

    /** Returns how many credits the frame takes. */
    public int credits() {
        return FrameHeader.creditsFor(header.rowBytes() + header.fieldBytes());
    }

    public RowList rows() {
        return rows;
    }

    public FieldReader fields() {
        return fields;
    }

    /** The fields that have not been read, as sections. */
    public Sections sections() {
        return sections.start(rows.size());
    }

    /**
     * Returns whether this is the numbered frame that follows {@code applied}, and not a repeat.
     *
     * @throws WireException if a frame before it was lost
     */
    public boolean follows(long applied) {
        if (number() > applied + 1) {
            throw WireException.damage("frame " + number() + " came after frame " + applied);
        }
        return number() == applied + 1;
    }
}
