package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The log file that is being written. It is filled with zeros ahead of its frames, so that a full disk shows before a
 * write has changed anything, and so that most syncs need not touch the file's size. One thread at a time, except that
 * another may {@link #sync}.
 */
final class LogFile implements AutoCloseable {
    private static final byte[] ZEROS = new byte[256 << 10];

    private final Folder folder;
    private final FileId id;
    private final DiskFile file;
    private long end;
    private long size;
    private volatile long synced;

    /** Where the last frame with entries ends, if no frame says yet that it was synced, and else 0. */
    private long unvouchedEnd;

    private @Nullable Runnable beforeFirstChange;

    private LogFile(Folder folder, FileId id, DiskFile file, long end) {
        this.folder = folder;
        this.id = id;
        this.file = file;
        this.end = end;
        this.size = end;
        this.synced = end;
    }

    /** Creates a file with no frames and this much room, which survives a crash. */
    static LogFile create(Folder folder, long number, long room) {
        FileId id = folder.id(FileId.Kind.LOG, number);
        return new LogFile(folder, id, folder.create(folder.pathOf(id), id), FileId.HEADER_BYTES)
                .closingOnFailure(log -> {
                    log.grow(room, room);
                    log.sync(log.end);
                    folder.syncDirectory();
                });
    }

    /**
     * Cuts off a file's torn tail, and makes what is left survive a crash.
     *
     * @param beforeFirstChange runs before the file first grows. If it throws, the file stays as it is, and it runs again.
     */
    static LogFile resume(Folder folder, LogScan.Tail tail, Runnable beforeFirstChange) {
        FileId id = folder.id(FileId.Kind.LOG, tail.file());
        return new LogFile(folder, id, folder.disk.open(folder.pathOf(id), Disk.Access.WRITE), tail.end())
                .closingOnFailure(log -> {
                    log.file.truncate(tail.end());
                    log.rewriteFrom(tail.vouched());
                    log.sync(tail.end());
                    log.unvouchedEnd = tail.hasUnvouchedEntries() ? tail.end() : 0;
                    log.beforeFirstChange = beforeFirstChange;
                });
    }

    long number() {
        return id.number();
    }

    /** Returns where the next frame goes. */
    long end() {
        return end;
    }

    /** Returns how many bytes can be written without the file growing. */
    long room() {
        return size - end;
    }

    void write(FrameBuffer frame) {
        prepareForChange();
        if (frame.bodyBytes() + FileFrameHeader.BYTES >= room()) {
            checkNotCut();
        }
        long vouched = synced;
        end = frame.writeTo(file, id, end, vouched);
        size = Math.max(size, end);
        if (frame.bodyBytes() > 0) {
            unvouchedEnd = end;
        } else if (vouched >= unvouchedEnd) {
            unvouchedEnd = 0;
        }
    }

    /** Syncs the file, whose frames had been written up to this offset before the call. */
    void sync(long writtenEnd) {
        folder.sync(file);
        synced = writtenEnd;
    }

    /**
     * Returns whether the last entries are synced, and no frame records that yet. An empty frame can then vouch for
     * them.
     */
    boolean canVouch() {
        return unvouchedEnd != 0 && synced >= unvouchedEnd;
    }

    /** Adds between {@code least} and {@code most} bytes of room, or none. */
    void grow(long least, long most) {
        prepareForChange();
        checkNotCut();
        try {
            for (long next = size; next < size + most; next += ZEROS.length) {
                file.write(next, ZEROS, 0, (int) Math.min(ZEROS.length, size + most - next));
            }
            size += most;
        } catch (DiskException e) {
            long reached = file.size();
            if (e.kind() != DiskException.Kind.FULL || reached < size + least) {
                file.truncate(size);
                throw e;
            }
            size = reached;
        }
    }

    /** Gives all but this much of the room back to the disk. */
    void trimTo(long room) {
        checkNotCut();
        file.truncate(end + room);
        size = end + room;
    }

    /**
     * Stops the store if something else has cut the file. Call it before setting the file's length, which would hide
     * that.
     */
    void checkNotCut() {
        if (file.size() < size) {
            throw folder.stop(DiskException.lost(folder.pathOf(id)));
        }
    }

    @Override
    public void close() {
        file.close();
    }

    private void prepareForChange() {
        if (beforeFirstChange != null) {
            beforeFirstChange.run();
            beforeFirstChange = null;
        }
    }

    /** After a failed sync the system may still show bytes that it will never write, unless they are written again. */
    private void rewriteFrom(long offset) {
        try (FileWindow own = folder.read(id)) {
            FileCopy.copyFrom(offset, own, file);
        }
    }

    private LogFile closingOnFailure(Consumer<LogFile> step) {
        try {
            step.accept(this);
            return this;
        } catch (Throwable e) {
            close();
            throw e;
        }
    }
}
