package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongBiFunction;

/**
 * Keeps a directory from growing without bound: decides when a {@link Checkpoint} or a {@link FileSweeper sweep} is
 * due, and runs it. Thread-safe; one job runs at a time.
 *
 * <p>A checkpoint is due when the log is as large as what it would write again, so a row is written about three times at
 * most, and the directory stays within a small multiple of the data.
 */
public final class Upkeep {
    /** A partition is written anew when it has this many runs. */
    private static final int MAX_RUNS = 256;

    /** A shorter log is replayed in no time, and takes no room to speak of. */
    private static final long WORTH_A_CHECKPOINT = 1 << 20;

    /** A log is mostly void when it is this many times what a checkpoint would write in its place. */
    private static final int MOSTLY_VOID = 8;

    private final Folder folder;
    private final Log log;
    private final Images images;
    private final FileSweeper sweeper;
    private final long checkpointAfter;
    private final AtomicLong checkpointFailures = new AtomicLong();
    private final ReentrantLock jobs = new ReentrantLock();

    /** Held through a checkpoint, for writers who outrun it to wait on. */
    private final ReentrantLock checkpointing = new ReentrantLock();

    // Guarded by the lock for jobs.
    private final CheckpointRoom room = new CheckpointRoom();
    private boolean closed;
    private long firstLog;

    // As the log counts its written bytes: where the needed log starts, and where the running checkpoint began.
    private volatile long logStart;
    private volatile long lastCut;

    /** How much log the writers may fill from that cut on, before they must wait. */
    private volatile long stallBytes = Long.MAX_VALUE;

    private volatile boolean checkpointWanted;
    private volatile DiskUse.Timed checkpoints = DiskUse.Timed.NEVER;

    Upkeep(Survey survey, Log log, Images images, long checkpointAfter) {
        this.folder = survey.folder;
        this.log = log;
        this.images = images;
        this.checkpointAfter = checkpointAfter;
        this.firstLog = survey.firstLog;
        this.logStart = -survey.logBytes();
        this.sweeper = new FileSweeper(folder, log);
    }

    /** Returns files for runs that an entry of the log is to name. */
    public RunFiles newRunFiles() {
        return sweeper.newRunFiles();
    }

    /** Returns the size of the log that a recovery would read. */
    public long logBytes() {
        return log.writtenBytes() - logStart;
    }

    /** Notes that some runs no longer count. */
    public void wantSweep() {
        sweeper.want();
    }

    /** Notes that the disk is full. A checkpoint may free the log's share of it. */
    public void wantRoom() {
        if (logBytes() > Log.MARGIN_BYTES) {
            checkpointWanted = true;
        }
    }

    /** Has a partition written anew if it has many runs, or if most of their rows are no longer among its own. */
    public void reviewRuns(int table, int partition, long liveRows) {
        log.amend(contents -> {
            if (contents.has(table)) {
                StoredPartition stored = contents.partition(table, partition);
                if (stored.runs.size() >= MAX_RUNS
                        || stored.runs.stream().mapToLong(Run::rows).sum() > 2 * liveRows) {
                    contents.setChanged(stored, true);
                    checkpointWanted = true;
                }
            }
        });
    }

    /** Returns whether the log has outgrown its bound, and no checkpoint runs. */
    public boolean isCheckpointOverdue() {
        return logBytes() >= dueBytes() && !checkpointing.isLocked();
    }

    /** Holds a writer back while the log outruns a checkpoint. The caller must hold nothing that one waits for. */
    @SuppressWarnings("LockNotBeforeTry")
    public void pace() {
        if (log.writtenBytes() - lastCut > stallBytes) {
            checkpointing.lock();
            checkpointing.unlock();
        }
    }

    /** Does what is due, if anything. It starts no checkpoint that would only fill the disk. */
    public void doWhatIsDue() {
        exclusively(() -> {
            if (sweeper.isWanted()) {
                sweep();
                if (logBytes() >= WORTH_A_CHECKPOINT && logBytes() > MOSTLY_VOID * sumOverChanged(images::bytes)) {
                    checkpointWanted = true; // The log is mostly of rows that have been dropped or cleared.
                }
            }
            if (checkpointWanted || logBytes() >= dueBytes()) {
                checkpointIfItMayFit();
            }
        });
    }

    /** Checkpoints if that will make the next open much faster. */
    public void prepareForClose() {
        exclusively(() -> {
            long worthwhile = Math.max(WORTH_A_CHECKPOINT, log.changedBytes() / 8);
            if (logBytes() >= worthwhile) {
                checkpointWanted = true;
            }
            doWhatIsDue();
        });
    }

    public void checkpoint() {
        exclusively(() -> {
            boolean wasWanted = checkpointWanted;
            checkpointWanted = false;
            long dueBytes = dueBytes();
            long started = System.nanoTime();
            DiskUse.Timed before = checkpoints;
            checkpointing.lock();
            try (RunFiles files = newRunFiles()) {
                firstLog = new Checkpoint(folder, log).run(images, files, sweeper.mostlyDeadFiles(), () -> {
                    lastCut = log.writtenBytes();
                    stallBytes = Math.max(dueBytes, logBytes());
                });
                logStart = lastCut;
                checkpoints = before.plusOneSince(started);
                room.wasEnough();
            } catch (Throwable e) {
                checkpointFailures.incrementAndGet();
                if (wasWanted) {
                    checkpointWanted = true;
                }
                throw e;
            } finally {
                stallBytes = Long.MAX_VALUE;
                checkpointing.unlock();
            }
            Manifest.renewSpare(folder);
            sweep();
        });
    }

    DiskUse use() {
        long logBytes = logBytes();
        return new DiskUse(
                logBytes + sweeper.rowFileBytes(),
                logBytes,
                log.writtenBytes(),
                folder.syncs(),
                checkpoints,
                checkpointFailures.get(),
                folder.isStopped());
    }

    /** Runs an action while no file is deleted or replaced. */
    void exclusively(Runnable action) {
        jobs.lock();
        try {
            if (closed) {
                throw new IllegalStateException("The store is closed. Open a new one.");
            }
            action.run();
        } finally {
            jobs.unlock();
        }
    }

    /** Waits for any job, refuses later ones, and closes the log. */
    void close() {
        exclusively(() -> {
            closed = true;
            log.close();
        });
    }

    long firstLog() {
        return firstLog;
    }

    /** Deletes the files that no recovery would read. Dead bytes in the others take a checkpoint. */
    void sweep() {
        sweeper.sweep(firstLog);
        if (sweeper.deadBytes() >= dueBytes()) {
            checkpointWanted = true;
        }
    }

    private long dueBytes() {
        return Math.max(checkpointAfter, log.changedBytes());
    }

    private void checkpointIfItMayFit() {
        long leastBytes = leastBytesToWrite();
        if (!room.isWorthTrying(leastBytes, roughBytesToWrite(leastBytes), usableBytes(), System.nanoTime())) {
            checkpointFailures.incrementAndGet();
            throw DiskException.full(folder.path, null);
        }
        try {
            checkpoint();
        } catch (DiskException e) {
            if (e.kind() == DiskException.Kind.FULL) {
                room.wasTooSmall(roughBytesToWrite(leastBytesToWrite()), usableBytes(), System.nanoTime());
            }
            throw e;
        }
    }

    /** A checkpoint starts by giving the log's room back to the disk. */
    private long usableBytes() {
        return folder.disk.usableBytes(folder.path) + log.room();
    }

    private long leastBytesToWrite() {
        return sumOverChanged(images::leastBytes);
    }

    /** Each of the two is about half the size. One falls as pages are freed, and the other as they are thinned out. */
    private long roughBytesToWrite(long leastBytes) {
        return sumOverChanged(images::bytes) + leastBytes;
    }

    private long sumOverChanged(ToLongBiFunction<Integer, Integer> bytes) {
        List<StoredPartition> changed = log.inspect(contents ->
                contents.partitions().stream().filter(stored -> stored.changed).toList());
        return changed.stream()
                .mapToLong(stored -> bytes.applyAsLong(stored.table, stored.number))
                .sum();
    }
}
