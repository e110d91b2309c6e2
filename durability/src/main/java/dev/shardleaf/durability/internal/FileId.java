package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Identifies a file, and the store that it belongs to. It is written as the file's header, and is part of every frame's
 * checksum, so bytes from another file never pass for a frame. Numbers are little-endian.
 *
 * <pre>
 * 0          8         12     16         24       32       36
 * | SHRDLEAF | version | kind | store id | number | CRC32C |
 * </pre>
 */
record FileId(Kind kind, long storeId, long number) {
    /** Version 2 only added types of entry, so the files of version 1 are read in the same way. */
    static final int VERSION = 2;

    static final int HEADER_BYTES = 36;

    private static final byte[] MAGIC = "SHRDLEAF".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION_AT = 8;
    private static final int KIND_AT = VERSION_AT + Integer.BYTES;
    private static final int STORE_ID_AT = KIND_AT + Integer.BYTES;
    private static final int NUMBER_AT = STORE_ID_AT + Long.BYTES;
    private static final int CHECKSUM_AT = NUMBER_AT + Long.BYTES;

    enum Kind {
        MANIFEST(1),
        LOG(2),
        ROWS(3);

        final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    byte[] header() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        header.put(MAGIC).putInt(VERSION).putInt(kind.code).putLong(storeId).putLong(number);
        return header.putInt(checksum(header.array())).array();
    }

    /** Reads a file's header, and throws unless it is a sound one of this kind and of a version that we know. */
    static FileId read(FileWindow file, Kind kind) {
        if (file.size() < HEADER_BYTES) {
            throw file.damage(file.size(), "it ends within its header");
        }
        byte[] bytes = file.firstBytes(HEADER_BYTES);
        ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (!Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            throw file.damage(0, "it does not start as a Shardleaf file does");
        }
        if (header.getInt(CHECKSUM_AT) != checksum(bytes)) {
            throw file.damage(0, "its header has a wrong checksum");
        }
        if (header.getInt(VERSION_AT) < 1 || header.getInt(VERSION_AT) > VERSION) {
            String message =
                    "%s has format version %s, and this Shardleaf reads versions 1 to %d. Open it with a newer one.";
            String version = Integer.toUnsignedString(header.getInt(VERSION_AT));
            throw DiskException.other(file.path(), message.formatted(file.path(), version, VERSION), null);
        }
        if (header.getInt(KIND_AT) != kind.code) {
            throw file.damage(KIND_AT, "it is another kind of file than its name says");
        }
        return new FileId(kind, header.getLong(STORE_ID_AT), header.getLong(NUMBER_AT));
    }

    /** Throws unless the file has this header. */
    void check(FileWindow file) {
        if (!read(file, kind).equals(this)) {
            throw file.damage(STORE_ID_AT, "it belongs to another store, or had another name");
        }
    }

    private static int checksum(byte[] header) {
        CRC32C crc = new CRC32C();
        crc.update(header, 0, CHECKSUM_AT);
        return (int) crc.getValue();
    }
}
