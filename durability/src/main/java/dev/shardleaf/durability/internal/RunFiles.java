package dev.shardleaf.durability.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The files of rows that one checkpoint, load or group of copies writes. Runs share a file until it is large, because a
 * sync for each of a thousand small partitions would cost ten times the writing. Thread-safe.
 */
public final class RunFiles implements AutoCloseable {
    private static final long FULL_BYTES = 64 << 20;

    private final Folder folder;
    private final RowFileNumbers numbers;
    private final List<RunWriter> all = new ArrayList<>();
    private final ArrayDeque<RunWriter> idle = new ArrayDeque<>();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile boolean kept;

    RunFiles(Folder folder, RowFileNumbers numbers) {
        this.folder = folder;
        this.numbers = numbers;
    }

    /** Starts a run, for one thread to write and then {@link #finish}. */
    public RunWriter start() {
        lock.lock();
        try {
            if (idle.isEmpty()) {
                all.add(new RunWriter(folder, numbers.claim()));
                return all.get(all.size() - 1);
            }
            return idle.removeLast();
        } finally {
            lock.unlock();
        }
    }

    /** Ends a run, and returns it, or null if it has no rows. */
    public @Nullable StoredRun finish(RunWriter writer) {
        StoredRun run = writer.finishRun();
        if (writer.end() >= FULL_BYTES) {
            writer.syncAndClose();
            return run;
        }
        lock.lock();
        try {
            idle.addLast(writer);
            return run;
        } finally {
            lock.unlock();
        }
    }

    /** Makes the runs, which must all be finished, survive a crash. */
    public void sync() {
        idle.forEach(RunWriter::syncAndClose);
        idle.clear();
        if (all.stream().anyMatch(RunWriter::hasFile)) {
            folder.syncDirectory();
        }
    }

    /** Keeps the files past {@link #close}. Call it before an entry names them. */
    public void keep() {
        kept = true;
    }

    /** Deletes the files, unless they are kept. Those are deleted later, when no entry names them any more. */
    @Override
    public void close() {
        for (RunWriter writer : all) {
            writer.close(!kept);
            numbers.release(writer.number());
        }
        all.clear();
    }
}
