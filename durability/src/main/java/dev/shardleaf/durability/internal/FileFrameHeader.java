package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * Every file is a header and then frames. A frame is there wholly or not at all. Numbers are little-endian.
 *
 * <pre>
 * 0               4             8             12       20
 * | header CRC32C | body CRC32C | body length | synced | body
 * </pre>
 *
 * The header's checksum also covers the store's id, the file's number and the frame's offset. In the log,
 * {@code synced} is how much of the file had been synced when the frame was written; elsewhere it is 0. One thread at a
 * time.
 */
final class FileFrameHeader {
    static final int BYTES = 20;

    private static final int BODY_CHECKSUM = Integer.BYTES;
    private static final int BODY_LENGTH = BODY_CHECKSUM + Integer.BYTES;
    private static final int SYNCED = BODY_LENGTH + Integer.BYTES;

    private final CRC32C crc = new CRC32C();
    private final ByteBuffer place = ByteBuffer.allocate(3 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

    /** Fills in the header at the start of a frame that is to be written at this offset. */
    void seal(byte[] frame, int frameBytes, FileId file, long offset, long synced) {
        crc.reset();
        crc.update(frame, BYTES, frameBytes - BYTES);
        Bytes.putIntLittleEndian(frame, BODY_CHECKSUM, (int) crc.getValue());
        Bytes.putIntLittleEndian(frame, BODY_LENGTH, frameBytes - BYTES);
        Bytes.putLongLittleEndian(frame, SYNCED, synced);
        Bytes.putIntLittleEndian(frame, 0, checksum(frame, 0, file, offset));
    }

    /** Returns whether the bytes from {@code at} are a header that was written at this offset of this file. */
    boolean isSound(byte[] bytes, int at, FileId file, long offset) {
        long synced = synced(bytes, at);
        boolean plausible = file.kind() == FileId.Kind.LOG ? synced > 0 && synced <= offset : synced == 0;
        return plausible
                && bodyLength(bytes, at) >= 0
                && Bytes.getIntLittleEndian(bytes, at) == checksum(bytes, at, file, offset);
    }

    static int bodyChecksum(byte[] bytes, int at) {
        return Bytes.getIntLittleEndian(bytes, at + BODY_CHECKSUM);
    }

    static int bodyLength(byte[] bytes, int at) {
        return Bytes.getIntLittleEndian(bytes, at + BODY_LENGTH);
    }

    static long synced(byte[] bytes, int at) {
        return Bytes.getLongLittleEndian(bytes, at + SYNCED);
    }

    private int checksum(byte[] bytes, int at, FileId file, long offset) {
        place.clear().putLong(file.storeId()).putLong(file.number()).putLong(offset);
        crc.reset();
        crc.update(place.array(), 0, place.position());
        crc.update(bytes, at + BODY_CHECKSUM, BYTES - BODY_CHECKSUM);
        return (int) crc.getValue();
    }
}
