package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.nio.file.Path;

/** Reads a file through a buffer, which is no larger than the longest piece that is asked for at once. */
final class FileWindow implements AutoCloseable {
    static final int USUAL_BYTES = 512 << 10;

    private final Path path;
    private final DiskFile file;
    private long size;
    private byte[] bytes = {};
    private long start;
    private int length;

    FileWindow(Disk disk, Path path) {
        this.path = path;
        this.file = disk.open(path, Disk.Access.READ);
        try {
            this.size = file.size();
        } catch (DiskException e) {
            file.close();
            throw e;
        }
    }

    Path path() {
        return path;
    }

    long size() {
        return size;
    }

    /** Treats the file as if it ended here at the latest. */
    void endAt(long offset) {
        size = Math.min(size, offset);
    }

    /** Returns the buffer, which each {@link #load} may replace. */
    byte[] bytes() {
        return bytes;
    }

    /** Brings a piece that lies within the file into the buffer, and returns where it starts there. */
    int load(long offset, int count) {
        if (offset < start || offset + count > start + length) {
            refill(offset, count);
        }
        return (int) (offset - start);
    }

    /** Reads the start of the file, and nothing ahead. */
    byte[] firstBytes(int count) {
        byte[] first = new byte[count];
        file.read(0, first, 0, count);
        return first;
    }

    private void refill(long offset, int count) {
        int wanted = (int) Math.min(size - offset, Math.max(count, USUAL_BYTES));
        int kept = offset >= start && offset < start + length ? Math.min(wanted, (int) (start + length - offset)) : 0;
        byte[] target = bytes.length < wanted ? new byte[wanted] : bytes;
        System.arraycopy(bytes, kept == 0 ? 0 : (int) (offset - start), target, 0, kept);
        bytes = target;
        length = 0;
        file.read(offset + kept, bytes, kept, wanted - kept);
        start = offset;
        length = wanted;
    }

    DiskException damage(long offset, String what) {
        return DiskException.damaged(path, offset, what);
    }

    @Override
    public void close() {
        file.close();
    }
}
