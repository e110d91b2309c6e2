package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a file through a buffer, which is no larger than the longest piece that is asked for at once. */
final class FileWindow implements AutoCloseable {
    static final int USUAL_BYTES = 512 << 10;

    /** The system reads a file in pieces of this size, and a bad sector fails its whole piece. */
    private static final int SECTOR_BYTES = 4 << 10;

    private final Path path;
    private final DiskFile file;
    private final @Nullable Consumer<DiskException> onBadSector;

    /** The failure of each sector that could not be read and was shown as zeros, by the sector's number. */
    private final NavigableMap<Long, DiskException> badSectors = new TreeMap<>();

    private long size;
    private byte[] bytes = {};
    private long start;
    private int length;

    FileWindow(Disk disk, Path path) {
        this(disk, path, null);
    }

    /** With {@code onBadSector}, what the disk cannot read shows as zeros, and only {@link #loadChecked} fails. */
    FileWindow(Disk disk, Path path, @Nullable Consumer<DiskException> onBadSector) {
        this.path = path;
        this.onBadSector = onBadSector;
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

    /** Takes over the buffer of a window that is closed. Nothing may have been loaded yet. */
    void reuse(byte[] buffer) {
        bytes = buffer;
    }

    /** Brings a piece that lies within the file into the buffer, and returns where it starts there. */
    int load(long offset, int count) {
        if (offset < start || offset + count > start + length) {
            refill(offset, count);
        }
        return (int) (offset - start);
    }

    /**
     * Like {@link #load}, for a piece whose checksum has held. It may be read anew, and zeros must not pass for it
     * then.
     */
    int loadChecked(long offset, int count) {
        int at = load(offset, count);
        DiskException failure = failureIn(offset, offset + count);
        if (failure != null) {
            throw failure;
        }
        return at;
    }

    /** Returns why a part of this range has shown as zeros, or null if none has. */
    @Nullable
    DiskException failureIn(long from, long to) {
        if (badSectors.isEmpty() || from == to) {
            return null;
        }
        Map.Entry<Long, DiskException> next = badSectors.ceilingEntry(from / SECTOR_BYTES);
        return next != null && next.getKey() * SECTOR_BYTES < to ? next.getValue() : null;
    }

    /** Reads the start of the file, and nothing ahead. */
    byte[] firstBytes(int count) {
        byte[] first = new byte[count];
        read(0, first, 0, count);
        return first;
    }

    private void refill(long offset, int count) {
        int wanted = (int) Math.min(size - offset, Math.max(count, USUAL_BYTES));
        int kept = offset >= start && offset < start + length ? Math.min(wanted, (int) (start + length - offset)) : 0;
        byte[] target = bytes.length < wanted ? new byte[wanted] : bytes;
        System.arraycopy(bytes, kept == 0 ? 0 : (int) (offset - start), target, 0, kept);
        bytes = target;
        length = 0;
        read(offset + kept, bytes, kept, wanted - kept);
        start = offset;
        length = wanted;
    }

    private void read(long position, byte[] target, int at, int count) {
        try {
            file.read(position, target, at, count);
        } catch (DiskException e) {
            if (onBadSector == null) {
                throw e;
            }
            readBySectors(position, target, at, count, onBadSector);
        }
    }

    private void readBySectors(long position, byte[] target, int at, int count, Consumer<DiskException> onFailure) {
        for (int done = 0, piece; done < count; done += piece) {
            piece = (int) Math.min(count - done, SECTOR_BYTES - (position + done) % SECTOR_BYTES);
            try {
                file.read(position + done, target, at + done, piece);
            } catch (DiskException e) {
                Arrays.fill(target, at + done, at + done + piece, (byte) 0);
                badSectors.put((position + done) / SECTOR_BYTES, e);
                onFailure.accept(e);
            }
        }
    }

    DiskException damage(long offset, String what) {
        return DiskException.damaged(path, offset, what);
    }

    @Override
    public void close() {
        file.close();
    }
}
