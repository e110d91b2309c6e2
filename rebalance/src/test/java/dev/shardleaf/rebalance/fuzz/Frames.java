package dev.shardleaf.rebalance.fuzz;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Builds frames from the wire format's description alone, with right checksums around any bytes. */
final class Frames {
    private Frames() {}

    static byte[] frame(FrameType type, long session, long number, byte[] rows, byte[] fields) {
        ByteBuffer frame = ByteBuffer.allocate(FrameHeader.BYTES + rows.length + fields.length)
                .order(ByteOrder.LITTLE_ENDIAN);
        frame.put(new byte[] {'S', 'H', 'L', 'F'}).putShort((short) 2).putShort(code(type));
        frame.putLong(session).putLong(number).putInt(rows.length).putInt(fields.length);
        frame.position(FrameHeader.BYTES).put(rows).put(fields);
        frame.putInt(32, crc(frame.array(), FrameHeader.BYTES, frame.capacity()));
        return frame.putInt(36, crc(frame.array(), 0, 36)).array();
    }

    static byte[] bytesOf(FieldWriter fields) {
        ByteBuffer frame = fields.toFrame(FrameType.ACK, 0, 0).position(FrameHeader.BYTES);
        byte[] bytes = new byte[frame.remaining()];
        frame.get(bytes);
        return bytes;
    }

    static byte[] bytesOf(RowBuffer rows) {
        return Arrays.copyOf(rows.array(), rows.bytes());
    }

    private static short code(FrameType type) {
        return switch (type) {
            case GREETING -> 1;
            case HELLO -> 2;
            case WELCOME -> 3;
            case GOODBYE -> 4;
            case REQUEST -> 5;
            case SUPPLY -> 6;
            case ACK -> 7;
            case LIST -> 8;
            case TABLES -> 9;
            case JOIN -> 10;
            case ORDERS -> 11;
            case REPORTS -> 12;
        };
    }

    private static int crc(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }
}
