package dev.shardleaf.rebalance.internal.wire;

import static dev.shardleaf.core.internal.row.Bytes.getIntLittleEndian;
import static dev.shardleaf.core.internal.row.Bytes.getLongLittleEndian;
import static dev.shardleaf.core.internal.row.Bytes.putIntLittleEndian;
import static dev.shardleaf.core.internal.row.Bytes.putLongLittleEndian;

import java.nio.ByteBuffer;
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
    static final int PROTOCOL_VERSION = 2;
    private static final int MAGIC_VALUE = 'S' | 'H' << 8 | 'L' << 16 | 'F' << 24;

    private static final int MAGIC = 0;
    private static final int VERSION_AND_TYPE = MAGIC + Integer.BYTES;
    private static final int SESSION = VERSION_AND_TYPE + 2 * Short.BYTES;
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

    /** In a stream of large frames, so many are sent together and share an acknowledgement. */
    public static final int CREDITS_PER_ACK = MAX_CREDITS / 2;

    /** Room for a value of 16 MiB with the longest key. */
    public static final int MAX_ROW_BYTES = (16 << 20) + (64 << 10);

    private final byte[] bytes = new byte[BYTES];
    private final CRC32C crc = new CRC32C();

    /** Returns how many credits a frame takes whose body is this long. */
    public static int creditsFor(int bodyBytes) {
        return (BYTES + bodyBytes - 1) / FRAME_BYTES + 1;
    }

    /** Writes a header over the first bytes of {@code frame}. */
    void write(ByteBuffer frame, FrameType type, long session, long number, int rowBytes, int fieldBytes, int bodyCrc) {
        putIntLittleEndian(bytes, MAGIC, MAGIC_VALUE);
        putIntLittleEndian(bytes, VERSION_AND_TYPE, PROTOCOL_VERSION | type.code << Short.SIZE);
        putLongLittleEndian(bytes, SESSION, session);
        putLongLittleEndian(bytes, NUMBER, number);
        putIntLittleEndian(bytes, ROW_BYTES, rowBytes);
        putIntLittleEndian(bytes, FIELD_BYTES, fieldBytes);
        putIntLittleEndian(bytes, BODY_CRC, bodyCrc);
        putIntLittleEndian(bytes, HEADER_CRC, checksum());
        frame.put(0, bytes);
    }

    /** Where a reader collects the header before it calls {@link #check}. */
    byte[] array() {
        return bytes;
    }

    void check(int maxRowBytes) {
        if (getIntLittleEndian(bytes, MAGIC) != MAGIC_VALUE) {
            throw WireException.damage("the peer's bytes are not Shardleaf frames; does only one side use TLS?");
        }
        if (getIntLittleEndian(bytes, HEADER_CRC) != checksum()) {
            throw WireException.damage("a frame's header fails its checksum");
        }
        int version = getIntLittleEndian(bytes, VERSION_AND_TYPE) & 0xFFFF;
        if (version != PROTOCOL_VERSION) {
            throw WireException.violation("protocol version " + version + " met version " + PROTOCOL_VERSION
                    + "; upgrade the older node (Shardleaf 0.1.0 has version 1)");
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
        crc.update(bytes, 0, HEADER_CRC);
        return (int) crc.getValue();
    }

    FrameType type() {
        return FrameType.of(getIntLittleEndian(bytes, VERSION_AND_TYPE) >>> Short.SIZE);
    }

    long session() {
        return getLongLittleEndian(bytes, SESSION);
    }

    long number() {
        return getLongLittleEndian(bytes, NUMBER);
    }

    int rowBytes() {
        return getIntLittleEndian(bytes, ROW_BYTES);
    }

    int fieldBytes() {
        return getIntLittleEndian(bytes, FIELD_BYTES);
    }

    int bodyCrc() {
        return getIntLittleEndian(bytes, BODY_CRC);
    }
}
