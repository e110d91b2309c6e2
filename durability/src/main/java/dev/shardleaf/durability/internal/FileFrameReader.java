package dev.shardleaf.durability.internal;

import java.util.zip.CRC32C;

/** Finds the sound frames of a file. A frame may be far larger than the heap that it takes to check it. */
final class FileFrameReader {
    static final long NONE = -1;

    final FileWindow file;

    final FileId id;
    private final FileFrameHeader header = new FileFrameHeader();
    private final CRC32C crc = new CRC32C();
    private long offset;
    private long end;
    private long synced;

    FileFrameReader(FileWindow file, FileId id) {
        this.file = file;
        this.id = id;
    }

    /** Moves to the frame at this offset, or returns false if there is no sound one. */
    boolean moveTo(long start) {
        if (!hasHeaderAt(start)) {
            return false;
        }
        int at = file.load(start, FileFrameHeader.BYTES);
        int checksum = FileFrameHeader.bodyChecksum(file.bytes(), at);
        offset = start;
        end = body() + FileFrameHeader.bodyLength(file.bytes(), at);
        synced = FileFrameHeader.synced(file.bytes(), at);
        return end <= file.size() && checksumOfBody() == checksum && file.failureIn(start, end) == null;
    }

    /** Moves to the first sound frame that starts here or later, and returns its offset, or {@link #NONE}. */
    long search(long from) {
        for (long start = from; start <= file.size() - FileFrameHeader.BYTES; start++) {
            if (moveTo(start)) {
                return start;
            }
        }
        return NONE;
    }

    /**
     * Returns whether any frame from here on was written after this offset had been synced. Its body need not be sound.
     */
    boolean isVouchedFor(long from) {
        for (long start = from; start <= file.size() - FileFrameHeader.BYTES; start++) {
            if (hasHeaderAt(start)) {
                int at = file.load(start, FileFrameHeader.BYTES);
                if (FileFrameHeader.synced(file.bytes(), at) > from) {
                    return true;
                }
            }
        }
        return false;
    }

    long offset() {
        return offset;
    }

    long body() {
        return offset + FileFrameHeader.BYTES;
    }

    long end() {
        return end;
    }

    long synced() {
        return synced;
    }

    private boolean hasHeaderAt(long start) {
        if (start > file.size() - FileFrameHeader.BYTES) {
            return false;
        }
        int at = file.load(start, FileFrameHeader.BYTES);
        return header.isSound(file.bytes(), at, id, start);
    }

    private int checksumOfBody() {
        crc.reset();
        for (long next = body(); next < end; next += FileWindow.USUAL_BYTES) {
            int count = (int) Math.min(FileWindow.USUAL_BYTES, end - next);
            int at = file.load(next, count);
            crc.update(file.bytes(), at, count);
        }
        return (int) crc.getValue();
    }
}
