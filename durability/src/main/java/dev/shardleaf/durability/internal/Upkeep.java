package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps a directory from growing without bound: decides when a {@link Checkpoint} or a {@link FileSweeper sweep} is
 * due, and runs it. Thread-safe; one job runs at a time.
 *
 * <p>A checkpoint is due when the log is as large as what it would write again, so a row is written about three times
 * at most, and the directory stays within a small multiple of the data. It is due sooner when {@link DiskSpace} runs
 * short.
 */
public final class Upkeep {
    /** A partition is written anew when it has this many runs. */
    private static final int MAX_RUNS = 256;

    /** A shorter log is replayed in no time, and takes no room to speak of. */
    private static final long WORTH_A_CHECKPOINT = 1 << 20;

    /**
     * A log counts as mostly obsolete when it is this many times as large as what a checkpoint would write in its
     * place.
     */
    private static final int MOSTLY_VOID = 8;

    final DiskSpace space;

    private final Folder folder;
    private final Log log;
    private final Images images;
    private final FileSweeper sweeper;
    private final CopyFiles copies;
    private final long checkpointAfter;
    private final AtomicLong checkpointFailures = new AtomicLong();
    private final ReentrantLock jobs = new ReentrantLock();

    /** Held through a checkpoint, for writers who outrun it to wait on. */
    private final ReentrantLock checkpointing = new ReentrantLock();

    // Guarded by the lock for jobs.
    private final CheckpointRoom room = new CheckpointRoom();
    private boolean closed;
    private long firstLog;

    /**
     * Whether the last checkpoint ended on a disk that showed no room. The free space then tells when the next will
     * fit.
     */
    private boolean ranOutOfDisk;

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
        this.copies = new CopyFiles(sweeper);
        this.space = new DiskSpace(folder, log, images, sweeper, () -> log.appendedBytes() - logStart);
        log.limitRoomBy(space);
    }

    /** Returns files for runs that an entry of the log is to name. */
    public RunFiles newRunFiles() {
        return sweeper.newRunFiles();
    }

    public CopyFiles copies() {
        return copies;
    }

    /** Returns the size of the log that a recovery would read. */
    public long logBytes() {
        return log.writtenBytes() - logStart;
    }

    /** Notes that some runs are no longer needed, so that their files may be deleted. */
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
                        || stored.runs.stream().mapToLong(StoredRun::rows).sum() > 2 * liveRows) {
                    contents.setChanged(stored, true);
                    checkpointWanted = true;
                }
            }
        });
    }

    /** Returns whether the log has outgrown its bound, and no checkpoint runs. */
    public boolean isCheckpointOverdue() {
        return (logBytes() >= dueBytes() || space.pressure() != DiskSpace.Pressure.LOW) && !checkpointing.isLocked();
    }

    /**
     * Makes a writer wait if the log has grown too far during a checkpoint. The caller must hold no lock that a
     * checkpoint needs.
     */
    @SuppressWarnings("LockNotBeforeTry")
    void awaitOutrunCheckpoint() {
        if (log.writtenBytes() - lastCut > stallBytes) {
            checkpointing.lock();
            checkpointing.unlock();
        }
    }

    /** Does what is due, if anything. It starts no checkpoint that would only fill the disk. */
    public void doWhatIsDue() {
        exclusively(() -> {
            if (sweepIfWanted()
                    && logBytes() >= WORTH_A_CHECKPOINT
                    && logBytes() > MOSTLY_VOID * bytesToWrite(Set.of())) {
                checkpointWanted = true; // The log is mostly of rows that have been dropped or cleared.
            }
            space.measure();
            boolean isShortOfSpace = space.pressure() != DiskSpace.Pressure.LOW;
            if (isShortOfSpace && removeGarbage()) {
                return;
            }
            boolean isDue = checkpointWanted || logBytes() >= dueBytes();
            if (isDue && !checkpointIfItFits(sweeper.mostlyDeadFiles())) {
                checkpointFailures.incrementAndGet();
                throw DiskException.full(folder.path, null);
            }
        });
    }

    /** Stops the store if something else has taken away its lock, or a file that a recovery needs. */
    public void checkNoFileIsLost() {
        exclusively(() -> {
            if (!folder.isStopped()) {
                sweeper.checkNoneIsLost(firstLog);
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
        exclusively(() -> checkpoint(sweeper.mostlyDeadFiles()));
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

    /** Waits for any job, refuses later ones, closes the log and records where it ends. */
    void close() {
        exclusively(() -> {
            closed = true;
            LogEnd end;
            try {
                sweeper.checkNoneIsLost(firstLog);
            } finally {
                end = log.close();
            }
            if (end != null) {
                recordClose(end);
            }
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

    /** Returns whether it swept. The caller has the lock for jobs. */
    boolean sweepIfWanted() {
        boolean wanted = sweeper.isWanted();
        if (wanted) {
            sweep();
        }
        return wanted;
    }

    /**
     * Runs a checkpoint that leaves no garbage, and returns true, if there is some and the disk has room. The caller
     * has the lock for jobs.
     */
    boolean removeGarbage() {
        sweepIfWanted();
        return space.hasGarbage() && checkpointIfItFits(sweeper.filesWithGarbage());
    }

    private long dueBytes() {
        return Math.max(checkpointAfter, log.changedBytes());
    }

    private boolean checkpointIfItFits(Set<Long> filesToEmpty) {
        if (!room.isWorthTrying(bytesToWrite(filesToEmpty), space.freeBytes(), System.nanoTime())) {
            return false;
        }
        try {
            checkpoint(filesToEmpty);
            return true;
        } catch (DiskException e) {
            if (e.kind() != DiskException.Kind.FULL) {
                throw e;
            }
            if (!ranOutOfDisk) {
                room.wasTooSmall(bytesToWrite(filesToEmpty), space.freeBytes(), System.nanoTime());
            }
            return false;
        }
    }

    private void checkpoint(Set<Long> filesToEmpty) {
        space.checkpointBegins();
        try {
            writeCheckpoint(filesToEmpty);
            Manifest.renewSpare(folder);
            sweep();
        } finally {
            space.checkpointEnds();
        }
    }

    private void writeCheckpoint(Set<Long> filesToEmpty) {
        boolean wasWanted = checkpointWanted;
        checkpointWanted = false;
        long dueBytes = dueBytes();
        long started = System.nanoTime();
        DiskUse.Timed before = checkpoints;
        checkpointing.lock();
        try (RunFiles files = newRunFiles()) {
            try {
                firstLog = new Checkpoint(folder, log).run(images, files, filesToEmpty, () -> {
                    lastCut = log.writtenBytes();
                    stallBytes = Math.max(dueBytes, logBytes());
                });
            } finally {
                ranOutOfDisk = space.isExhausted(); // Before its files are deleted.
            }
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
    }

    private long bytesToWrite(Set<Long> filesToEmpty) {
        return log.inspect(contents -> contents.toRewrite(filesToEmpty)).stream()
                .mapToLong(stored -> images.bytes(stored.table, stored.number))
                .sum();
    }

    /**
     * Records the log's end in the manifest. Every write is synced by now, so a failure only means that the next open
     * cannot check the log's length.
     */
    private void recordClose(LogEnd end) {
        try {
            Manifest.setClosedAt(folder, end);
        } catch (DiskException e) {
            folder.checkNotLost();
            Alerts.DURABILITY.warn(
                    "Could not record the clean close of %s, so its next open will treat it as a crash: %s"
                            .formatted(folder.path, e.getMessage()));
        }
    }
}
