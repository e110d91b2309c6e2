package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskFile;
import java.util.Arrays;

/** A frame that is being built. Reusable, for one thread at a time. */
class FrameBuffer {
    static final int MAX_NUMBER_BYTES = 10;

    private static final int INITIAL_BYTES = 1 << 10;
    private static final int KEPT_BYTES = 2 << 20;

    private final FileFrameHeader header = new FileFrameHeader();
    private byte[] bytes = new byte[INITIAL_BYTES];
    private int end = FileFrameHeader.BYTES;

    final int bodyBytes() {
        return end - FileFrameHeader.BYTES;
    }

    final void reserve(long moreBytes) {
        if (moreBytes > bytes.length - end) {
            long ample = (long) bytes.length + Math.min(bytes.length, KEPT_BYTES);
            bytes = Arrays.copyOf(bytes, Math.toIntExact(Math.max(ample, end + moreBytes)));
        }
    }

    final void putByte(int value) {
        reserve(1);
        bytes[end++] = (byte) value;
    }

    /** Appends an unsigned number, seven bits to a byte, the least significant first. */
    final void putNumber(long value) {
        reserve(MAX_NUMBER_BYTES);
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes[end++] = (byte) (rest | 0x80);
        }
        bytes[end++] = (byte) rest;
    }

    final void putBytes(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, end, length);
        end += length;
    }

    /** Writes the frame at this offset, and returns where it ends. If that fails, it can be written again. */
    final long writeTo(DiskFile file, FileId id, long offset, long synced) {
        header.seal(bytes, end, id, offset, synced);
        file.write(offset, bytes, 0, end);
        return offset + end;
    }

    /** Keeps only so much of the body. */
    final void truncate(int bodyBytes) {
        end = FileFrameHeader.BYTES + bodyBytes;
    }

    final void clear() {
        truncate(0);
        if (bytes.length > 2 * KEPT_BYTES) {
            bytes = new byte[INITIAL_BYTES];
        }
    }
}
