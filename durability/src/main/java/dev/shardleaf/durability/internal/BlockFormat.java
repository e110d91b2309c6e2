package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;

/**
 * The body of a run's frame: one byte that names an encoding, and then rows. Plain rows are in {@link RowFormat}. Where
 * rows are so short that their 4-byte headers would count, each is packed behind a tag:
 *
 * <pre>
 * 0x00..0xEF   a put, with the key's length in the high four bits and the value's in the low four; key; value
 * 0xF0         a put; the key's length in a byte; the value's in a byte; key; value
 * 0xFF         a row in RowFormat
 * </pre>
 */
final class BlockFormat {
    private static final int PLAIN = 1;
    private static final int PACKED = 2;
    private static final int BYTE_LENGTHS = 0xF0;
    private static final int WHOLE_ROW = 0xFF;
    private static final int SHORT_ROW_BYTES = 40;

    private BlockFormat() {}

    static void encode(RowBuffer rows, FrameBuffer out) {
        boolean packed = rows.bytes() < (long) rows.size() * SHORT_ROW_BYTES;
        out.reserve(1L + rows.bytes() + (packed ? rows.size() : 0));
        out.putByte(packed ? PACKED : PLAIN);
        if (packed) {
            for (int row = 0; row < rows.size(); row++) {
                pack(rows, row, out);
            }
        } else {
            out.putBytes(rows.array(), 0, rows.bytes());
        }
    }

    /** Appends a block's rows, or throws {@link IllegalArgumentException} if they are malformed. */
    static void decode(byte[] bytes, int offset, int length, RowBuffer out) {
        int encoding = length == 0 ? 0 : bytes[offset];
        if (encoding == PLAIN) {
            addUntrusted(bytes, offset + 1, length - 1, out);
        } else if (encoding == PACKED) {
            for (int at = offset + 1; at < offset + length; ) {
                at = unpack(bytes, at, offset + length, out);
            }
        } else {
            throw new IllegalArgumentException("there is no encoding " + encoding);
        }
    }

    static void addUntrusted(byte[] bytes, int offset, int length, RowBuffer out) {
        int at = out.reserve(length);
        System.arraycopy(bytes, offset, out.array(), at, length);
        out.commitUntrusted(length);
    }

    private static void pack(RowList rows, int row, FrameBuffer out) {
        int keyLength = rows.keyLength(row);
        int valueLength = rows.valueLength(row);
        if (rows.isRemoval(row) || rows.deadline(row) != RowFormat.NEVER || keyLength > 0xFF || valueLength > 0xFF) {
            out.putByte(WHOLE_ROW);
            out.putBytes(rows.array(), rows.rowOffset(row), rows.rowBytes(row));
            return;
        }
        if (keyLength < 0xF && valueLength <= 0xF) {
            out.putByte(keyLength << 4 | valueLength);
        } else {
            out.putByte(BYTE_LENGTHS);
            out.putByte(keyLength);
            out.putByte(valueLength);
        }
        out.putBytes(rows.array(), rows.keyOffset(row), keyLength + valueLength);
    }

    private static int unpack(byte[] bytes, int at, int end, RowBuffer out) {
        int tag = bytes[at] & 0xFF;
        if (tag < BYTE_LENGTHS) {
            return unpackPut(bytes, at + 1, end, tag >>> 4, tag & 0xF, out);
        }
        if (tag == BYTE_LENGTHS) {
            checkFits(at, 3, end);
            return unpackPut(bytes, at + 3, end, bytes[at + 1] & 0xFF, bytes[at + 2] & 0xFF, out);
        }
        if (tag != WHOLE_ROW) {
            throw new IllegalArgumentException("there is no tag " + tag);
        }
        checkFits(at + 1, RowFormat.SHORT_HEADER_BYTES, end);
        checkFits(at + 1, RowFormat.headerBytes(bytes[at + 1]), end);
        int rowBytes = RowFormat.rowBytes(bytes, at + 1);
        checkFits(at + 1, rowBytes, end);
        addUntrusted(bytes, at + 1, rowBytes, out);
        return at + 1 + rowBytes;
    }

    private static int unpackPut(byte[] bytes, int at, int end, int keyLength, int valueLength, RowBuffer out) {
        checkFits(at, keyLength + valueLength, end);
        int target = out.reserveContent(keyLength + valueLength);
        System.arraycopy(bytes, at, out.array(), target, keyLength + valueLength);
        out.commitContent(keyLength, valueLength, false);
        return at + keyLength + valueLength;
    }

    private static void checkFits(int at, int length, int end) {
        if (length < 0 || length > end - at) {
            throw new IllegalArgumentException("a row runs past its block");
        }
    }
}
