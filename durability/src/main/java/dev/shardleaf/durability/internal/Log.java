package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The log of an open directory. Thread-safe. A writer takes four steps:
 *
 * <ol>
 *   <li>{@linkplain Admission#reserve reserve} room in the file, which is where a full or failed disk refuses it, with nothing changed;
 *   <li>change its memory, and {@link #appendRows append} what it changed, which never throws;
 *   <li>{@link #unreserve};
 *   <li>with its locks released, wait until the log is as safe as it has promised.
 * </ol>
 *
 * A frame that cannot be written stays first in line, and {@link #reserve} refuses everyone until it has been. So the
 * log is always a prefix of what happened in memory.
 *
 * <p>An append goes to the {@link Backlog}, from there through the {@link LogWriter} to the file, and is then synced
 * for a whole {@link GroupSync group}. Writers take each of these steps themselves, which saves them two thread
 * switches.
 */
public final class Log {
    /** Room that rows may not take, so that tables can still be dropped and cleared on a full disk. */
    static final int MARGIN_BYTES = 32 << 10;

    /** Room that a roll keeps for the small entries that were {@linkplain #admit admitted} with no reservation. */
    private static final int ADMITTED_BYTES = 4 << 10;

    /** How much room {@link #growAhead} adds. It is small enough for its sync to fit between two syncs of a writer. */
    private static final int AHEAD_BYTES = 256 << 10;

    private final Folder folder;
    private final Contents contents;
    private final Backlog backlog;
    private final LogWriter writer;
    private final GroupSync syncs = new GroupSync();

    /** The file's room, less what has been appended. */
    private final AtomicLong room = new AtomicLong();

    /**
     * The bytes of all reservations, which only {@link #reserve} takes into account. They can exceed the room, because
     * a reservation lasts until after its append.
     */
    private final AtomicLong reserved = new AtomicLong();

    Log(Folder folder, Contents contents, LogFile file) {
        this.folder = folder;
        this.contents = contents;
        this.backlog = new Backlog(folder, contents, room);
        this.writer = new LogWriter(folder, backlog, room, file);
    }

    void limitRoomBy(LogWriter.RoomLimit limit) {
        writer.roomLimit = limit;
    }

    /**
     * Sets room aside, and leaves the margin. If this throws, none has been set aside.
     *
     * @param withinLimit whether to leave the disk the room for a checkpoint too
     */
    void reserve(long bytes, boolean withinLimit) {
        while (true) {
            // First without counting it, so that a write which can never fit does not get others refused.
            admit(reserved.get() + bytes + MARGIN_BYTES, withinLimit);
            if (writer.hasRoom(reserved.addAndGet(bytes) + MARGIN_BYTES)) {
                return;
            }
            unreserve(bytes);
        }
    }

    public void unreserve(long bytes) {
        reserved.addAndGet(-bytes);
    }

    /** Throws unless the log takes entries and has this much room, which may be the margin's. It sets nothing aside. */
    public void admit(long bytes) {
        admit(bytes, false);
    }

    /**
     * Appends puts and removals that bring a partition to this position. They survive a crash together or not at all.
     */
    public void appendRows(int table, int partition, long position, RowList rows) {
        backlog.appendRows(table, partition, position, rows);
    }

    /**
     * Appends entries about a table, unless it has been dropped. They survive a crash together or not at all. The
     * function is called twice.
     */
    public void append(int table, Consumer<EntryHandler> entries) {
        backlog.append(table, entries);
    }

    /** Appends those of the settings that are new, if the disk has room for them. */
    public void appendSettings(Map<String, String> settings) {
        if (inspect(current -> current.settings().entrySet().containsAll(settings.entrySet()))) {
            return;
        }
        try {
            writer.makeRoom(MARGIN_BYTES, false);
        } catch (DiskException e) {
            return; // A store on a full disk must still open.
        }
        backlog.append(Backlog.NO_TABLE, entries -> new TreeMap<>(settings).forEach(entries::setting));
    }

    /** Appends a table's creation, and returns its id. */
    public int appendTable(String name, Map<String, String> properties, StoredState initialState) {
        return inspect(current -> {
            int id = current.nextTableId();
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
            writer.makeRoom(0, false);
        }
    }

    /** Returns once all that has been appended would survive a crash of the process. */
    public void awaitWritten() {
        long target = backlog.appends();
        if (writer.writtenAppends() < target) {
            writer.writeUpTo(target);
        }
        folder.checkNotStopped();
    }

    /** Returns once all that has been appended would survive a power cut. */
    public void awaitSynced() {
        awaitSynced(backlog.appends());
        folder.checkNotLost();
    }

    /**
     * Appends at most so many bytes {@link #atomically} and syncs them, for a caller who takes its change back on
     * failure. Either a full disk refuses them before the action runs, or a failure stops the log, since no write may
     * follow them.
     */
    public void commit(long bytes, Runnable action) {
        long target = writer.atEnd(unused -> appendAndWrite(bytes, action));
        try {
            awaitSynced(target);
        } catch (Throwable e) {
            throw stopFor(e);
        }
    }

    /** Refuses all later writes, because a change was made that the log will never have. */
    public void stop(Throwable cause) {
        folder.stop(cause);
    }

    /** Returns whether enough is being written for {@link #growAhead} to pay, and the room runs low. */
    public boolean wantsToGrow() {
        return writtenBytes() >= LogWriter.MAX_GROWTH_BYTES && room.get() < LogWriter.MAX_GROWTH_BYTES;
    }

    /**
     * Adds a little room and syncs it, so that the writers' own syncs carry neither zeros nor a new size. Returns
     * whether it could.
     */
    public boolean growAhead() {
        try {
            folder.checkNotStopped();
            if (!writer.growAhead(AHEAD_BYTES)) {
                return false;
            }
        } catch (DiskException e) {
            return false; // A writer who needs the room will try, and be told.
        }
        syncs.leadAnyway();
        writeAndSync(0, true);
        return true;
    }

    /** Returns how many bytes of frames have been written since the log was opened. */
    long writtenBytes() {
        return writer.writtenBytes();
    }

    /** Like {@link #writtenBytes}, with the entries that wait to be written. */
    long appendedBytes() {
        return backlog.appendedBytes();
    }

    /** Returns the number of the last file. No checkpoint may be starting. */
    long lastFile() {
        return writer.fileNumber();
    }

    long reservedBytes() {
        return reserved.get();
    }

    /** Stops the store if something else has cut the last file. */
    void checkNotCut() {
        writer.checkNotCut();
    }

    /** Returns how many more bytes can be appended without the file growing. */
    long room() {
        return room.get();
    }

    /** Returns about what a checkpoint would write again. It takes no lock. */
    long changedBytes() {
        return contents.changedBytes();
    }

    /** Runs an action while no one appends. */
    <T> T inspect(Function<Contents, T> action) {
        return backlog.inspect(action);
    }

    /** Changes the contents while no one appends, in a way that no entry records. */
    void amend(Consumer<Contents> change) {
        inspect(current -> {
            change.accept(current);
            return current;
        });
    }

    /** Syncs all that has been appended, and writes a frame that records the sync. */
    void flush() {
        awaitSynced();
        writer.vouch();
    }

    /** Writes all that has been appended, and returns that point of the log. */
    Cut cut() {
        return writer.cut();
    }

    /** Goes on in a new file, runs an action at that point of the log, and returns the file's number. */
    long roll(Consumer<Contents> action) {
        syncs.leadAnyway();
        long reached = 0;
        try {
            LogWriter.Progress start = writer.roll(() -> reserved.get() + ADMITTED_BYTES, action);
            reached = start.appends();
            return start.file().number();
        } finally {
            syncs.resign(reached);
        }
    }

    /** Syncs what it can, and closes the file. Returns its end if that is clean. No one may append any more. */
    @Nullable
    LogEnd close() {
        try {
            if (folder.isStopped()) {
                writer.writeWhatIsLeft();
            }
            awaitSynced();
            return finishFile();
        } finally {
            syncs.leadAnyway();
            try {
                writer.close();
            } finally {
                syncs.resign(0);
            }
        }
    }

    private void admit(long bytes, boolean withinLimit) {
        writer.checkOpen();
        folder.checkNotStopped();
        if (!writer.hasRoom(bytes)) {
            writer.makeRoom(bytes, withinLimit);
        }
    }

    private void awaitSynced(long target) {
        if (syncs.synced() < target && syncs.lead(target)) {
            writeAndSync(target, false);
        }
    }

    /**
     * Appends and writes entries. The caller is at the end of the log, where neither another append nor a roll can take
     * their room away.
     */
    private long appendAndWrite(long bytes, Runnable action) {
        writer.makeRoom(bytes + reserved.get() + MARGIN_BYTES, false);
        try {
            backlog.group(action);
            writer.writeUpTo(backlog.appends());
            return writer.writtenAppends();
        } catch (Throwable e) {
            throw stopFor(e);
        }
    }

    /** Stops the log, and returns the refusal. An error is thrown as it is, so that the writer stops the store too. */
    private DiskException stopFor(Throwable cause) {
        DiskException refusal = folder.stop(cause);
        if (cause instanceof Error error) {
            throw error;
        }
        return refusal;
    }

    private @Nullable LogEnd finishFile() {
        try {
            return writer.finish();
        } catch (DiskException e) {
            folder.checkNotLost();
            return null; // Every entry is synced, so the next open loses nothing by taking this for a crash.
        }
    }

    /**
     * As the leader, syncs all that can be written, and throws if that falls short. Others can write while it syncs.
     */
    private void writeAndSync(long target, boolean evenIfNothingIsNew) {
        long reached = 0;
        try {
            LogWriter.Progress upTo = writer.writeAll();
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
}
