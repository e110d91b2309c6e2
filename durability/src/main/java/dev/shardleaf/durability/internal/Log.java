package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The log of an open directory. Thread-safe. A writer takes four steps:
 *
 * <ol>
 *   <li>{@link #reserve} room in the file, which is where a full or failed disk refuses it, with nothing changed;
 *   <li>change its memory, and {@link #appendRows append} what it changed, which never throws;
 *   <li>{@link #unreserve};
 *   <li>with its locks released, wait until the log is as safe as it has promised.
 * </ol>
 *
 * A frame that cannot be written stays first in line, and {@link #reserve} refuses everyone until it has been. So the
 * log is always a prefix of what happened in memory. Writers do the I/O themselves, which saves them two thread switches.
 */
public final class Log {
    /** Room that rows may not take, so that tables can still be dropped and cleared on a full disk. */
    public static final int MARGIN_BYTES = 32 << 10;

    /** Room that a roll keeps for the small entries that were {@linkplain #admit admitted} with no reservation. */
    private static final int ADMITTED_BYTES = 4 << 10;

    private static final int MAX_GROWTH_BYTES = 1 << 20;

    /** So little that its sync fits between two of a writer's. */
    private static final int AHEAD_BYTES = 256 << 10;

    /** What was true at a point of the log. */
    record Cut<T>(long file, long offset, T seen) {}

    private record Written(
            long appends, LogFile file, long end, @Nullable DiskException failure) {}

    private final Folder folder;
    private final Backlog backlog;
    private final GroupSync syncs = new GroupSync();
    private final ReentrantLock writeLock = new ReentrantLock();
    private final EntryWriter ownFrame = new EntryWriter();

    /** The file's room, less what has been appended. */
    private final AtomicLong room = new AtomicLong();

    /** Only a reservation heeds the others. They can pass the room, since one lasts until after its append. */
    private final AtomicLong reserved = new AtomicLong();

    private LogFile file;

    /** False once a roll has failed half-way. A frame in the new file would then vouch for an end that may be lost. */
    private boolean isPreviousFileSynced = true;

    /** While it is set, no one is admitted on the strength of room that the roll is about to take away. */
    private volatile boolean rolling;

    private volatile long written;
    private volatile long writtenBytes;

    Log(Folder folder, Contents contents, LogFile file) {
        this.folder = folder;
        this.backlog = new Backlog(folder, contents, room);
        this.file = file;
    }

    /** Sets room aside, and leaves the margin. If this throws, none has been set aside. */
    public void reserve(long bytes) {
        long wanted = reserved.addAndGet(bytes) + MARGIN_BYTES;
        try {
            admit(wanted);
        } catch (RuntimeException | Error e) {
            unreserve(bytes);
            throw e;
        }
    }

    public void unreserve(long bytes) {
        reserved.addAndGet(-bytes);
    }

    /** Throws unless the log takes entries and has this much room, which may be the margin's. It sets nothing aside. */
    public void admit(long bytes) {
        folder.checkNotStopped();
        if (rolling || room.get() < bytes || backlog.isOverdue()) {
            makeRoom(bytes);
        }
    }

    /** Appends puts and removals that bring a partition to this position. They survive a crash together or not at all. */
    public void appendRows(int table, int partition, long position, RowList rows) {
        backlog.appendRows(table, partition, position, rows);
    }

    /**
     * Appends entries about a table, unless it has been dropped. They survive a crash together or not at all. The
     * function is called twice.
     */
    public void append(int table, Consumer<Entries> entries) {
        backlog.append(table, entries);
    }

    /** Appends those of the settings that are new, if the disk has room for them. */
    public void appendSettings(Map<String, String> settings) {
        if (inspect(contents -> contents.settings().entrySet().containsAll(settings.entrySet()))) {
            return;
        }
        try {
            makeRoom(MARGIN_BYTES);
        } catch (DiskException e) {
            return; // A store on a full disk must still open.
        }
        backlog.append(Backlog.NO_TABLE, entries -> new TreeMap<>(settings).forEach(entries::setting));
    }

    /** Appends a table's creation, and returns its id. */
    public int appendTable(String name, Map<String, String> properties, StoredState initialState) {
        return inspect(contents -> {
            int id = contents.nextTableId();
            backlog.append(Backlog.NO_TABLE, entries -> entries.table(id, name, properties, initialState));
            return id;
        });
    }

    /** Makes all that an action appends survive a crash together or not at all. It must neither reserve nor wait. */
    public void atomically(Runnable action) {
        backlog.group(action);
    }

    /** Returns once all that has been appended has its room on the disk, so that a later write will not lack it. */
    public void awaitRoom() {
        folder.checkNotStopped();
        if (room.get() < 0) {
            makeRoom(0);
        }
    }

    /** Returns once all that has been appended would survive a crash of the process. */
    public void awaitWritten() {
        long target = backlog.appends();
        if (written < target) {
            whileWriting(() -> writeUpTo(target));
        }
        folder.checkNotStopped();
    }

    /** Returns once all that has been appended would survive a power cut. */
    public void awaitSynced() {
        awaitSynced(backlog.appends());
    }

    /**
     * Appends at most so many bytes {@link #atomically} and syncs them, for a caller who takes its change back on failure.
     * Either a full disk refuses them before the action runs, or a failure stops the log, since no write may follow them.
     */
    public void commit(long bytes, Runnable action) {
        long target = cut(contents -> appendAndWrite(bytes, action)).seen();
        try {
            awaitSynced(target);
        } catch (RuntimeException | Error e) {
            throw folder.stop(e);
        }
    }

    /** Refuses all later writes, because a change was made that the log will never have. */
    public void stop(Throwable cause) {
        folder.stop(cause);
    }

    /** Returns how many bytes of frames have been written since the log was opened. */
    long writtenBytes() {
        return writtenBytes;
    }

    /** Returns how many more bytes can be appended without the file growing. */
    long room() {
        return room.get();
    }

    /** Runs an action while no one appends. */
    <T> T inspect(Function<Contents, T> action) {
        return backlog.inspect(action);
    }

    /** Returns whether enough is being written for {@link #growAhead} to pay, and the room runs low. */
    public boolean wantsToGrow() {
        return writtenBytes >= MAX_GROWTH_BYTES && room.get() < MAX_GROWTH_BYTES;
    }

    /** Adds a little room and syncs it, so that the writers' own syncs carry neither zeros nor a new size. Returns whether it could. */
    public boolean growAhead() {
        try {
            folder.checkNotStopped();
            whileWriting(() -> changingRoom(() -> file.grow(AHEAD_BYTES, AHEAD_BYTES)));
        } catch (DiskException e) {
            return false; // A writer who needs the room will try, and be told.
        }
        syncs.lead(Long.MAX_VALUE);
        writeAndSync(0, true);
        return true;
    }

    /** Says in the file that its last entries are synced, if nothing does yet. Damage to them is then told from a tear. */
    void vouch() {
        whileWriting(() -> {
            if (file.canVouch() && !backlog.isOverdue() && !folder.isStopped()) {
                ownFrame.clear();
                changingRoom(() -> file.write(ownFrame));
            }
        });
    }

    /** Writes all that has been appended, and runs an action at that point of the log. */
    <T> Cut<T> cut(Function<Contents, T> action) {
        writeLock.lock();
        try {
            writeUpTo(backlog.appends()); // Most of it, while others can still append.
            return inspect(contents -> {
                writeUpTo(backlog.appends());
                return new Cut<>(file.number(), file.end(), action.apply(contents));
            });
        } finally {
            writeLock.unlock();
        }
    }

    /**
     * Goes on in a new file, and runs an action at that point of the log. The new file exists before the old one names
     * it, and the old one is synced before the new one gets a frame. Writers who are under way may append to either, so both
     * have the room that those were promised.
     */
    <T> Cut<T> roll(Function<Contents, T> action) {
        syncs.lead(Long.MAX_VALUE);
        long reached = 0;
        writeLock.lock();
        try {
            rolling = true;
            long promised = cut(contents -> keepOnlyPromisedRoom()).seen();
            LogFile next = LogFile.create(folder, file.number() + 1, promised);
            T seen = switchTo(next, action);
            reached = written;
            return new Cut<>(next.number(), next.end(), seen);
        } finally {
            rolling = false;
            writeLock.unlock();
            syncs.resign(reached);
        }
    }

    /** Syncs what it can, and closes the file. No one may append any more. */
    void close() {
        try {
            if (folder.isStopped()) {
                writeWhatIsLeft();
            }
            awaitSynced();
            finishFile();
        } finally {
            syncs.lead(Long.MAX_VALUE);
            whileWriting(() -> file.close());
            syncs.resign(0);
        }
    }

    private void awaitSynced(long target) {
        if (syncs.synced() < target && syncs.lead(target)) {
            writeAndSync(target, false);
        }
    }

    /** Within a cut, where neither an append nor a roll can take the room away again. */
    private long appendAndWrite(long bytes, Runnable action) {
        makeRoom(bytes + reserved.get() + MARGIN_BYTES);
        try {
            backlog.group(action);
            writeUpTo(backlog.appends());
            return written;
        } catch (RuntimeException | Error e) {
            throw folder.stop(e);
        }
    }

    /** On a full disk, the rest pays for the new file and the manifest. Returns the room that is left. */
    private long keepOnlyPromisedRoom() {
        changingRoom(() -> file.trimTo(Math.min(file.room(), reserved.get() + ADMITTED_BYTES)));
        return file.room();
    }

    private void writeWhatIsLeft() {
        whileWriting(() -> {
            while (isPreviousFileSynced && writeOldest()) {}
        });
    }

    private void finishFile() {
        try {
            vouch();
            folder.checkNotStopped();
            whileWriting(() -> {
                changingRoom(() -> file.trimTo(0));
                file.sync(file.end());
            });
        } catch (DiskException e) {
            // Every entry is synced, so this was only for tidiness.
        }
    }

    private <T> T switchTo(LogFile next, Function<Contents, T> action) {
        LogFile old = file;
        try {
            T seen = cut(contents -> {
                        ownFrame.clear();
                        ownFrame.end(next.number());
                        changingRoom(() -> {
                            old.write(ownFrame);
                            file = next;
                            isPreviousFileSynced = false;
                        });
                        return action.apply(contents);
                    })
                    .seen();
            old.trimTo(0);
            old.sync(old.end());
            isPreviousFileSynced = true;
            return seen;
        } catch (RuntimeException | Error e) {
            throw file == next ? folder.stop(e) : e instanceof DiskException failure ? failure : folder.stop(e);
        } finally {
            (file == next ? old : next).close();
        }
    }

    /** As the leader, syncs all that can be written, and throws if that falls short. Others can write while it syncs. */
    private void writeAndSync(long target, boolean evenIfNothingIsNew) {
        long reached = 0;
        try {
            Written upTo = writeAll();
            if (evenIfNothingIsNew || upTo.appends() > syncs.synced()) {
                upTo.file().sync(upTo.end());
                reached = upTo.appends();
            }
            if (upTo.appends() < target) {
                throw Objects.requireNonNull(upTo.failure());
            }
        } finally {
            syncs.resign(reached);
        }
    }

    private Written writeAll() {
        writeLock.lock();
        try {
            writeUpTo(backlog.appends());
            return new Written(written, file, file.end(), null);
        } catch (DiskException e) {
            return new Written(written, file, file.end(), e);
        } finally {
            writeLock.unlock();
        }
    }

    private void writeUpTo(long target) {
        folder.checkNotStopped();
        while (written < target && writeOldest()) {}
        folder.checkNotStopped();
    }

    private boolean writeOldest() {
        Backlog.Frame frame = backlog.oldest();
        if (frame == null) {
            return false;
        }
        long roomBefore = file.room();
        int frameBytes = FrameHeader.BYTES + frame.entries.bodyBytes();
        file.write(frame.entries);
        room.addAndGet(file.room() - roomBefore + frameBytes); // Its appends have been taken off already.
        writtenBytes = writtenBytes() + frameBytes;
        written = frame.appends;
        backlog.removeOldest();
        return true;
    }

    private void makeRoom(long wanted) {
        whileWriting(() -> {
            folder.checkNotStopped(); // The one who had the lock may have stopped it.
            while (backlog.isOverdue() && writeOldest()) {}
            long lacking = wanted - room.get();
            if (lacking > 0) {
                long ample = Math.min(MAX_GROWTH_BYTES, Math.max(MARGIN_BYTES, writtenBytes));
                changingRoom(() -> file.grow(lacking, lacking + ample));
            }
        });
    }

    private void changingRoom(Runnable change) {
        long before = file.room();
        try {
            change.run();
        } finally {
            room.addAndGet(file.room() - before);
        }
    }

    private void whileWriting(Runnable action) {
        writeLock.lock();
        try {
            action.run();
        } finally {
            writeLock.unlock();
        }
    }
}
