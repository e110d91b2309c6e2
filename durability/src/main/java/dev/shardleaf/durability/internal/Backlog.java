package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowList;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The entries that have been appended and not yet written, as frames, and the {@link Contents} that they lead to. The
 * append lock guards both. An append is never split between frames.
 *
 * <p>Closed frames go through a queue with one producer, the holder of the append lock, and one consumer, the holder of
 * the {@link LogWriter}'s lock. So writing a closed frame never holds up an append.
 */
final class Backlog {
    /** A frame, and how many appends there had been at its end. */
    static final class Frame {
        final EntryWriter entries = new EntryWriter();
        long appends;
    }

    /** An append that would take a frame past this starts the next. */
    static final int FRAME_BYTES = 1 << 20;

    static final int NO_TABLE = 0;

    private final ReentrantLock lock = new ReentrantLock();
    private final Folder folder;
    private final Contents contents;
    private final AtomicLong room;
    private final Queue<Frame> closed = new SpscUnboundedAtomicArrayQueue<>(16);
    private Frame open = new Frame();
    private volatile @Nullable Frame spare;
    private int groups;
    private volatile long appends;
    private volatile long appendedBytes;

    /** {@code room} is the free space in the log's file. Each append subtracts its bytes from it. */
    Backlog(Folder folder, Contents contents, AtomicLong room) {
        this.folder = folder;
        this.contents = contents;
        this.room = room;
    }

    long appends() {
        return appends;
    }

    long appendedBytes() {
        return appendedBytes;
    }

    /** Returns whether a frame is full, or has failed to be written. */
    boolean isOverdue() {
        return !closed.isEmpty();
    }

    /** Runs an action while no one appends. */
    <T> T inspect(Function<Contents, T> action) {
        lock.lock();
        try {
            return action.apply(contents);
        } finally {
            lock.unlock();
        }
    }

    /** Puts all that an action appends in one frame. */
    void group(Runnable action) {
        lock.lock();
        int before = open.entries.bodyBytes();
        groups++;
        try {
            action.run();
        } catch (Throwable e) {
            folder.stop(e); // The frame lacks a part.
            throw e;
        } finally {
            groups--;
            if (folder.isStopped()) {
                open.entries.truncate(before);
            }
            lock.unlock();
        }
    }

    /** Appends entries about a table, unless it has been dropped, or about {@link #NO_TABLE}. */
    void append(int table, Consumer<EntryHandler> entries) {
        lock.lock();
        int before = open.entries.bodyBytes();
        try {
            if (!folder.isStopped() && (table == NO_TABLE || contents.has(table))) {
                entries.accept(open.entries);
                entries.accept(contents);
            }
        } catch (Throwable e) {
            abandon(before, e);
        } finally {
            finish(before);
        }
    }

    void appendRows(int table, int partition, long position, RowList rows) {
        long rowBytes = rows.bytes(0, rows.size());
        lock.lock();
        int before = open.entries.bodyBytes();
        try {
            // A frame is written whole, so rows that may not fit the file must not share one with rows that do.
            if (groups == 0 && before > 0 && (before + rowBytes > FRAME_BYTES || rowBytes > room.get())) {
                closeFrame();
                before = 0;
            }
            if (!folder.isStopped() && contents.has(table)) {
                open.entries.rows(table, partition, position, rows, rowBytes);
                contents.rows(contents.partition(table, partition), position);
            }
        } catch (Throwable e) {
            abandon(before, e);
        } finally {
            finish(before);
        }
    }

    /** Returns the oldest frame that is not written, or null if there is none. */
    @Nullable
    Frame oldest() {
        if (!closed.isEmpty()) {
            return closed.peek();
        }
        lock.lock();
        try {
            if (closed.isEmpty() && open.entries.bodyBytes() > 0) {
                closeFrame();
            }
            return closed.peek();
        } finally {
            lock.unlock();
        }
    }

    /** Forgets the oldest frame, which has been written. */
    void removeOldest() {
        Frame written = closed.remove();
        written.entries.clear();
        spare = written;
    }

    private void closeFrame() {
        Frame reused = spare;
        Frame next = reused != null ? reused : new Frame();
        spare = null;
        closed.add(open);
        open = next;
    }

    /** Stops the log: the change is in memory but cannot be logged, and logging later ones would leave a gap. */
    private void abandon(int before, Throwable cause) {
        open.entries.truncate(before);
        folder.stop(cause);
        if (cause instanceof Error error) {
            throw error; // The writer stops the store, reads included.
        }
    }

    /**
     * Counts the append, and releases the append lock. An append that was dropped because the log has stopped counts
     * too, so that its writer's sync fails.
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private void finish(int before) {
        int bytes = open.entries.bodyBytes() - before;
        if (bytes > 0 || folder.isStopped()) {
            appends++;
        }
        if (bytes > 0) {
            open.appends = appends;
            int withHeader = bytes + (before == 0 ? FileFrameHeader.BYTES : 0);
            appendedBytes += withHeader;
            room.addAndGet(-withHeader);
        }
        lock.unlock();
    }
}
