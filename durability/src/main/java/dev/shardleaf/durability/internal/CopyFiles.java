package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The files of the partitions that are being received. A thread receives one partition after another, so the copies
 * that it begins between two syncs share their files, and one sync serves them all. Thread-safe.
 */
public final class CopyFiles {
    /**
     * Once the next copy has begun, this much of a copy's later changes waits on the heap, and costs no file of its
     * own.
     */
    private static final int MAX_WAITING_BYTES = 16 << 10;

    private final FileSweeper sweeper;
    private final Map<Thread, SharedFiles> joinable = new ConcurrentHashMap<>();
    private final Set<CopyRuns> open = ConcurrentHashMap.newKeySet();

    CopyFiles(FileSweeper sweeper) {
        this.sweeper = sweeper;
    }

    public CopyRuns begin() {
        SharedFiles shared = joinable.get(Thread.currentThread());
        CopyRuns copy = shared == null ? null : shared.join();
        while (copy == null) {
            shared = new SharedFiles();
            joinable.put(shared.thread, shared);
            copy = shared.join();
        }
        return copy;
    }

    /** Gives up the copies that are under way, once no one can write any more. */
    public void closeAll() {
        List.copyOf(open).forEach(CopyRuns::close);
    }

    /** Copies that share files. Its lock guards them too. A failure to write one is a failure of all. */
    private final class SharedFiles {
        final Thread thread = Thread.currentThread();
        final RunFiles files = sweeper.newRunFiles();
        final List<CopyRuns> members = new ArrayList<>();
        final ReentrantLock lock = new ReentrantLock();
        volatile @Nullable Throwable failure;
        boolean takesMembers = true;

        @Nullable
        CopyRuns join() {
            lock.lock();
            try {
                if (!takesMembers) {
                    return null;
                }
                CopyRuns copy = new CopyRuns(this);
                open.add(copy);
                members.add(copy);
                write(() -> {
                    if (members.size() > 1) {
                        members.get(members.size() - 2).endRun();
                    }
                    copy.writer = files.start();
                });
                return copy;
            } finally {
                lock.unlock();
            }
        }

        /**
         * Runs a step, unless an earlier one has failed. A failure is stored and not thrown, because the caller may be
         * one of the application's own writers.
         */
        void write(Runnable step) {
            lock.lock();
            try {
                if (failure == null) {
                    step.run();
                }
            } catch (Throwable e) {
                failure = e;
                takesMembers = false;
            } finally {
                lock.unlock();
            }
        }

        void sync() {
            takeNoMoreMembers();
            members.forEach(CopyRuns::endRun);
            files.sync();
            members.forEach(copy -> copy.isSynced = true);
        }

        void takeNoMoreMembers() {
            takesMembers = false;
            joinable.remove(thread, this);
        }
    }

    /** The rows that one partition has received, and every change since, as a few runs. One thread at a time. */
    public final class CopyRuns {
        private final SharedFiles shared;
        private final List<StoredRun> runs = new ArrayList<>();
        private final RowBuffer waiting = new RowBuffer();
        private @Nullable RunWriter writer;
        private boolean isSynced;

        private CopyRuns(SharedFiles shared) {
            this.shared = shared;
        }

        /** Adds rows to the copy. It never throws, but may leave a {@link #failure}. */
        public void add(RowList rows) {
            shared.write(() -> {
                isSynced = false;
                if (writer != null || waiting.bytes() + rows.bytes(0, rows.size()) > MAX_WAITING_BYTES) {
                    startRun().add(rows, 0, rows.size());
                } else {
                    waiting.addAll(rows, 0, rows.size());
                }
            });
        }

        /** Forgets the rows so far. */
        public void restart() {
            shared.write(() -> {
                runs.clear();
                waiting.clear();
                if (writer != null) {
                    writer.restart();
                }
            });
        }

        /** Makes the rows survive a crash, unless there is a {@link #failure}, and returns how many runs they are. */
        public int sync() {
            shared.write(() -> {
                if (!isSynced) {
                    shared.sync();
                }
            });
            return runs.size();
        }

        public @Nullable Throwable failure() {
            return shared.failure;
        }

        /**
         * Returns the synced runs of a copy that has this many rows, for entries to name, and keeps their files past
         * {@link #close}.
         */
        public List<StoredRun> keep(long rows) {
            shared.files.keep();
            long written = 0;
            for (StoredRun run : runs) {
                written += run.rows();
            }
            if (written == rows) {
                runs.replaceAll(StoredRun::asDistinct);
            }
            return runs;
        }

        /** Ends the copy. Its files are deleted with the last copy that shares them, unless one was kept. */
        public void close() {
            shared.lock.lock(); // Throughout, or the next copy to begin could end this one's run again.
            try {
                shared.write(() -> {
                    if (writer != null) {
                        writer.restart();
                        shared.files.finish(writer);
                    }
                });
                writer = null;
                open.remove(this);
                if (shared.members.remove(this) && shared.members.isEmpty()) {
                    shared.takeNoMoreMembers();
                    shared.files.close();
                    sweeper.want();
                }
            } finally {
                shared.lock.unlock();
            }
        }

        private RunWriter startRun() {
            if (writer == null) {
                writer = shared.files.start();
                writer.add(waiting, 0, waiting.size());
                waiting.clearAndShrink(0);
            }
            return writer;
        }

        private void endRun() {
            if (writer != null || waiting.size() > 0) {
                StoredRun run = shared.files.finish(startRun());
                writer = null;
                if (run != null) {
                    runs.add(run);
                }
            }
        }
    }
}
