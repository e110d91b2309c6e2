package dev.shardleaf.rebalance.internal.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The start of every frame, little-endian. The body follows: first the rows, then the fields.
 *
 * <pre>
 * 0       4         6      8         16       24          28            32         36           40
 * | magic | version | type | session | number | row bytes | field bytes | body CRC | header CRC |
 * </pre>
 *
 * The header has a checksum of its own, so that a damaged length is caught at once and not by waiting for bytes that
 * never come. Rows come before fields because a supplier knows its fields only when the frame is full.
 */
public final class FrameHeader {
    static final int PROTOCOL_VERSION = 1;
    private static final int MAGIC_VALUE = 'S' | 'H' << 8 | 'L' << 16 | 'F' << 24;

    private static final int MAGIC = 0;
    private static final int VERSION = MAGIC + Integer.BYTES;
    private static final int TYPE = VERSION + Short.BYTES;
    private static final int SESSION = TYPE + Short.BYTES;
    private static final int NUMBER = SESSION + Long.BYTES;
    private static final int ROW_BYTES = NUMBER + Long.BYTES;
    private static final int FIELD_BYTES = ROW_BYTES + Integer.BYTES;
    private static final int BODY_CRC = FIELD_BYTES + Integer.BYTES;
    private static final int HEADER_CRC = BODY_CRC + Integer.BYTES;
    public static final int BYTES = HEADER_CRC + Integer.BYTES;

    /** The most that a frame holds, header included, unless it carries one larger row. Also one credit. */
    public static final int FRAME_BYTES = 512 << 10;

    /** How far a supplier runs ahead of its acknowledgements. A demander grants all of them. */
    public static final int MAX_CREDITS = 10;

    /** Room for a value of 16 MiB with the longest key. */
    public static final int MAX_ROW_BYTES = (16 << 20) + (64 << 10);

    private final ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final CRC32C crc = new CRC32C();

    /** Writes a header over the first bytes of {@code frame}. */
    void write(ByteBuffer frame, FrameType type, long session, long number, int rowBytes, int fieldBytes, int bodyCrc) {
        bytes.putInt(MAGIC, MAGIC_VALUE)
                .putShort(VERSION, (short) PROTOCOL_VERSION)
                .putShort(TYPE, (short) type.code)
                .putLong(SESSION, session)
                .putLong(NUMBER, number)
                .putInt(ROW_BYTES, rowBytes)
                .putInt(FIELD_BYTES, fieldBytes)
                .putInt(BODY_CRC, bodyCrc);
        bytes.putInt(HEADER_CRC, checksum());
        frame.put(0, bytes.array());
    }

    /** Where a reader collects the header before it calls {@link #check}. */
    byte[] array() {
        return bytes.array();
    }

    void check(int maxRowBytes) {
        if (bytes.getInt(MAGIC) != MAGIC_VALUE) {
            throw WireException.damage("the peer's bytes are not Shardleaf frames; does only one side use TLS?");
        }
        if (bytes.getInt(HEADER_CRC) != checksum()) {
            throw WireException.damage("a frame's header fails its checksum");
        }
        int version = Short.toUnsignedInt(bytes.getShort(VERSION));
        if (version != PROTOCOL_VERSION) {
            throw WireException.violation(
                    "protocol version " + version + " met version " + PROTOCOL_VERSION + "; upgrade the older node");
        }
        checkLength("rows", rowBytes(), type() == FrameType.SUPPLY ? maxRowBytes : 0);
        checkLength("fields", fieldBytes(), FRAME_BYTES);
    }

    private static void checkLength(String part, int length, int limit) {
        if (length < 0 || length > limit) {
            throw WireException.violation("a frame announces " + Integer.toUnsignedString(length) + " bytes of " + part
                    + ", and the limit is " + limit);
        }
    }

    private int checksum() {
        crc.reset();
        crc.update(bytes.array(), 0, HEADER_CRC);
        return (int) crc.getValue();
    }

    FrameType type() {
        return FrameType.of(Short.toUnsignedInt(bytes.getShort(TYPE)));
    }

    long session() {
        return bytes.getLong(SESSION);
    }

    long number() {
        return bytes.getLong(NUMBER);
    }

    int rowBytes() {
        return bytes.getInt(ROW_BYTES);
    }

    int fieldBytes() {
        return bytes.getInt(FIELD_BYTES);
    }

    int bodyCrc() {
        return bytes.getInt(BODY_CRC);
    }
}
