package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a {@link Backlog}'s frames to the current {@link LogFile}, oldest first, and keeps that file's room. It has no
 * thread: whoever needs a frame written takes the write lock, and writes those before it too. Thread-safe.
 */
final class LogWriter {
    /** How far the log is written, and the failure that kept it from getting further, if any. */
    record Progress(
            long appends, LogFile file, long end, @Nullable DiskException failure) {}

    /** How much room the log may take for rows, beside its margin. It is asked with the write lock held. */
    interface RoomLimit {
        long bytes();

        DiskException refusal(long wantedBytes);
    }

    static final int MAX_GROWTH_BYTES = 1 << 20;
    private static final int MIN_GROWTH_BYTES = 32 << 10;

    private final Folder folder;
    private final Backlog backlog;

    /** The file's room, less what has been appended. */
    private final AtomicLong room;

    private final ReentrantLock lock = new ReentrantLock();

    // Changed only under the lock.
    private final EntryWriter ownFrame = new EntryWriter();
    private LogFile file;
    private volatile long writtenAppends;
    private volatile long writtenBytes;

    /**
     * False once a {@link #roll} has failed half-way. A frame in the new file would then wrongly imply that the old
     * file's end is synced.
     */
    private boolean isPreviousFileSynced = true;

    /**
     * Set during a {@link #roll}, so that no write is admitted because of room in the old file, which is about to be
     * given back.
     */
    private volatile boolean rolling;

    private volatile boolean closed;

    @SuppressWarnings("NullAway.Init") // Set before anyone reserves.
    RoomLimit roomLimit;

    LogWriter(Folder folder, Backlog backlog, AtomicLong room, LogFile file) {
        this.folder = folder;
        this.backlog = backlog;
        this.room = room;
        this.file = file;
    }

    long writtenAppends() {
        return writtenAppends;
    }

    long writtenBytes() {
        return writtenBytes;
    }

    /** Returns the number of the current file. No roll may be under way. */
    long fileNumber() {
        return file.number();
    }

    /** Returns whether {@link #makeRoom} has nothing to do. It takes no lock. */
    boolean hasRoom(long bytes) {
        return !rolling && room.get() >= bytes && !backlog.isOverdue();
    }

    /**
     * Writes the frames that are overdue, and grows the file until it has this much room. A busy log grows in larger
     * steps, but stays well within its limit.
     *
     * @param withinLimit whether to refuse more room than the limit, although the disk has it
     */
    void makeRoom(long bytes, boolean withinLimit) {
        runLocked(() -> {
            checkOpen();
            folder.checkNotStopped(); // The one who had the lock may have stopped it.
            while (backlog.isOverdue() && writeOldest()) {}
            long lacking = bytes - room.get();
            if (lacking > 0) {
                long limit = roomLimit.bytes();
                long forRows = bytes - Log.MARGIN_BYTES;
                if (withinLimit && forRows > limit) {
                    throw roomLimit.refusal(forRows);
                }
                long step = Math.min(MAX_GROWTH_BYTES, Math.max(MIN_GROWTH_BYTES, writtenBytes));
                long ample = Math.max(0, Math.min(step, limit / 2 - forRows));
                changingRoom(() -> file.grow(lacking, lacking + ample));
            }
        });
    }

    /** Adds room that no one needs yet, and returns true, if that is well within the limit. */
    boolean growAhead(long bytes) {
        return callLocked(() -> {
            boolean allowed = room.get() + bytes <= roomLimit.bytes() / 2;
            if (allowed) {
                changingRoom(() -> file.grow(bytes, bytes));
            }
            return allowed;
        });
    }

    void checkNotCut() {
        runLocked(() -> file.checkNotCut());
    }

    /** Writers reserve before they enter the store, and so may come while it closes. */
    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The store is closed. Open a new one.");
        }
    }

    /** Returns once this many appends have been written to the file. */
    void writeUpTo(long appends) {
        lock.lock(); // No lambda, since every write of a WRITTEN store comes here.
        try {
            folder.checkNotStopped();
            while (writtenAppends < appends && writeOldest()) {}
            folder.checkNotStopped();
        } finally {
            lock.unlock();
        }
    }

    /** Writes as much as the disk takes of all that has been appended. */
    Progress writeAll() {
        lock.lock();
        try {
            writeUpTo(backlog.appends());
            return progress(null);
        } catch (DiskException e) {
            return progress(e);
        } finally {
            lock.unlock();
        }
    }

    /** Writes what was appended before a stop, since some of it may have been acknowledged. */
    void writeWhatIsLeft() {
        runLocked(() -> {
            while (isPreviousFileSynced && writeOldest()) {}
        });
    }

    /**
     * Writes all that has been appended, and runs an action at that point of the log, while no one else appends or
     * writes.
     */
    <T> T atEnd(Function<Contents, T> action) {
        return callLocked(() -> {
            writeUpTo(backlog.appends()); // Most of it, while others can still append.
            return backlog.inspect(contents -> {
                writeUpTo(backlog.appends());
                return action.apply(contents);
            });
        });
    }

    Cut cut() {
        return atEnd(
                contents -> new Cut(file.number(), file.end(), contents.runs().toList()));
    }

    /**
     * Writes an empty frame to record that the last entries are synced, unless a frame already does. A recovery can
     * then tell damage to those entries from a torn write.
     */
    void vouch() {
        runLocked(() -> {
            if (file.canVouch() && !backlog.isOverdue() && !folder.isStopped()) {
                ownFrame.clear();
                changingRoom(() -> file.write(ownFrame));
            }
        });
    }

    /**
     * Goes on in a new file, and runs an action at that point of the log. The new file exists before the old one names
     * it, and the old one is synced before the new one gets a frame. Writers who are under way may append to either, so
     * both have the room that those were promised. No one else may sync meanwhile.
     *
     * @return the start of the new file, up to which everything is synced
     */
    Progress roll(LongSupplier promisedBytes, Consumer<Contents> action) {
        return callLocked(() -> {
            rolling = true;
            try {
                // On a full disk, the rest of the room pays for the new file and the manifest.
                long keptRoom = atEnd(contents -> trimTo(Math.min(file.room(), promisedBytes.getAsLong())));
                switchTo(LogFile.create(folder, file.number() + 1, keptRoom), action);
                return progress(null);
            } finally {
                rolling = false;
            }
        });
    }

    /**
     * Prepares the file for a clean close: a frame records that its entries are synced, and nothing follows the last
     * frame.
     */
    LogEnd finish() {
        return callLocked(() -> {
            closed = true;
            vouch();
            folder.checkNotStopped();
            trimTo(0);
            file.sync(file.end());
            return new LogEnd(file.number(), file.end());
        });
    }

    /** Closes the file. No thread may be syncing it. */
    void close() {
        runLocked(() -> {
            closed = true;
            file.close();
        });
    }

    private void switchTo(LogFile next, Consumer<Contents> action) {
        LogFile old = file;
        try {
            atEnd(contents -> {
                ownFrame.clear();
                ownFrame.end(next.number());
                changingRoom(() -> {
                    old.write(ownFrame);
                    file = next;
                    isPreviousFileSynced = false;
                });
                action.accept(contents);
                return next;
            });
            old.trimTo(0);
            old.sync(old.end());
            isPreviousFileSynced = true;
        } catch (DiskException e) {
            throw file == old ? e : folder.stop(e); // Until its END is written, the old file can simply go on.
        } catch (Throwable e) {
            throw folder.stop(e);
        } finally {
            (file == old ? next : old).close();
        }
    }

    private boolean writeOldest() {
        Backlog.Frame frame = backlog.oldest();
        if (frame == null) {
            return false;
        }
        long roomBefore = file.room();
        int frameBytes = FileFrameHeader.BYTES + frame.entries.bodyBytes();
        file.write(frame.entries);
        room.addAndGet(file.room() - roomBefore + frameBytes); // Its appends have been taken off already.
        writtenBytes = writtenBytes() + frameBytes;
        writtenAppends = frame.appends;
        backlog.removeOldest();
        return true;
    }

    /** Returns the room that is left. */
    private long trimTo(long keptRoom) {
        changingRoom(() -> file.trimTo(keptRoom));
        return keptRoom;
    }

    private Progress progress(@Nullable DiskException failure) {
        return new Progress(writtenAppends, file, file.end(), failure);
    }

    private void changingRoom(Runnable change) {
        long before = file.room();
        try {
            change.run();
        } finally {
            room.addAndGet(file.room() - before);
        }
    }

    private void runLocked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    private <T> T callLocked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }
}
