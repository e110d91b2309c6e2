package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps a directory from growing without bound: decides when a checkpoint is due, runs it, and deletes the files that
 * nothing names. Thread-safe; one job runs at a time.
 *
 * <p>A checkpoint is due when the log is as large as what it would write again, so a row is written about three times at
 * most, and the directory stays within a small multiple of the data.
 */
public final class Upkeep {
    /** A partition is written anew when it has this many runs. */
    private static final int MAX_RUNS = 256;

    private static final long WORTH_A_CHECKPOINT = 1 << 20;
    private static final int MOSTLY_VOID = 8;

    private final Folder folder;
    private final Log log;
    private final Contents contents;
    private final Images images;
    private final RowFileNumbers numbers;
    private final long checkpointAfter;
    private final AtomicLong checkpointFailures = new AtomicLong();
    private final ReentrantLock jobs = new ReentrantLock();

    /** Held through a checkpoint, for writers who outrun it to wait on. */
    private final ReentrantLock checkpointing = new ReentrantLock();

    private final CheckpointRoom room = new CheckpointRoom();
    private boolean closed;
    private long firstLog;
    private Set<Long> mostlyDeadFiles = Set.of();

    // As the log counts its written bytes: where the needed log starts, and where the running checkpoint began.
    private volatile long logStart;
    private volatile long lastCut;
    private volatile long stallBytes = Long.MAX_VALUE;
    private volatile long rowFileBytes;
    private volatile boolean checkpointWanted;
    private volatile boolean sweepWanted;
    private volatile DiskUse.Timed checkpoints = DiskUse.Timed.NEVER;

    Upkeep(Survey survey, Log log, Images images, long checkpointAfter) {
        this.folder = survey.folder;
        this.log = log;
        this.contents = survey.contents();
        this.images = images;
        this.checkpointAfter = checkpointAfter;
        this.firstLog = survey.firstLog;
        this.logStart = -survey.logBytes();
        NavigableMap<Long, Long> files = folder.list(FileId.Kind.ROWS);
        this.numbers = new RowFileNumbers(files.isEmpty() ? 0 : files.lastKey());
    }

    /** Returns files for runs that an entry of the log is to name. */
    public RunFiles newRunFiles() {
        return new RunFiles(folder, numbers);
    }

    /** Returns the size of the log that a recovery would read. */
    public long logBytes() {
        return log.writtenBytes() - logStart;
    }

    /** Notes that some runs no longer count. */
    public void wantSweep() {
        sweepWanted = true;
    }

    /** Notes that the disk is full. A checkpoint may free the log's share of it. */
    public void wantRoom() {
        if (logBytes() > Log.MARGIN_BYTES) {
            checkpointWanted = true;
        }
    }

    DiskUse use() {
        long logBytes = logBytes();
        return new DiskUse(
                logBytes + currentRowFileBytes(),
                logBytes,
                log.writtenBytes(),
                folder.syncs(),
                checkpoints,
                checkpointFailures.get(),
                folder.isStopped());
    }

    private long currentRowFileBytes() {
        try {
            return sweepWanted ? sum(folder.list(FileId.Kind.ROWS)) : rowFileBytes;
        } catch (DiskException e) {
            return rowFileBytes; // The other figures are wanted most when the disk fails.
        }
    }

    static long sum(Map<Long, Long> sizes) {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Has a partition written anew if it has many runs, or if most of their rows are no longer among its own. */
    public void reviewRuns(int table, int partition, long liveRows) {
        log.inspect(unused -> {
            if (contents.has(table)) {
                StoredPartition stored = contents.partition(table, partition);
                if (stored.runs.size() >= MAX_RUNS
                        || stored.runs.stream().mapToLong(Run::rows).sum() > 2 * liveRows) {
                    contents.setChanged(stored, true);
                    checkpointWanted = true;
                }
            }
            return contents;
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
            if (sweepWanted) {
                sweep();
                if (logBytes() >= WORTH_A_CHECKPOINT && logBytes() > MOSTLY_VOID * leastBytesToWrite()) {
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
            long worthwhile = Math.max(WORTH_A_CHECKPOINT, contents.changedBytes() / 8);
            if (logBytes() >= worthwhile) {
                checkpointWanted = true;
            }
            doWhatIsDue();
        });
    }

    public void checkpoint() {
        exclusively(() -> {
            checkpointWanted = false;
            long dueBytes = dueBytes();
            long started = System.nanoTime();
            DiskUse.Timed before = checkpoints;
            checkpointing.lock();
            try (RunFiles files = newRunFiles()) {
                firstLog = new Checkpoint(folder, log).run(images, files, mostlyDeadFiles, () -> {
                    lastCut = log.writtenBytes();
                    stallBytes = Math.max(dueBytes, logBytes());
                });
                logStart = lastCut;
                checkpoints = before.plusOneSince(started);
                room.wasEnough();
            } catch (RuntimeException | Error e) {
                checkpointFailures.incrementAndGet();
                throw e;
            } finally {
                stallBytes = Long.MAX_VALUE;
                checkpointing.unlock();
            }
            Manifest.renewSpare(folder);
            sweep();
        });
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

    /** Deletes the files that no recovery would read. */
    void sweep() {
        sweepWanted = false;
        // In this order: a file is claimed before it exists, and named by an entry before it is released.
        Map<Long, Long> sizes = folder.list(FileId.Kind.ROWS);
        sizes.keySet().removeAll(numbers.claimed());
        Map<Long, Long> liveBytes = log.inspect(Contents::liveBytesByFile);
        try {
            log.awaitSynced(); // Until then, a crash could bring back the runs that were just given up.
        } catch (DiskException e) {
            sweepWanted = true;
            throw e;
        }
        folder.checkNotStopped();
        for (long number : folder.list(FileId.Kind.LOG).headMap(firstLog).keySet()) {
            folder.disk.delete(folder.pathOf(folder.id(FileId.Kind.LOG, number)));
        }
        for (long number : sizes.keySet()) {
            if (!liveBytes.containsKey(number)) {
                folder.disk.delete(folder.pathOf(folder.id(FileId.Kind.ROWS, number)));
            }
        }
        findMostlyDeadFiles(sizes, liveBytes);
        rowFileBytes = sum(folder.list(FileId.Kind.ROWS));
    }

    private void findMostlyDeadFiles(Map<Long, Long> sizes, Map<Long, Long> liveBytes) {
        mostlyDeadFiles = new HashSet<>();
        long deadBytes = 0;
        for (Map.Entry<Long, Long> file : liveBytes.entrySet()) {
            long dead = sizes.getOrDefault(file.getKey(), 0L) - FileId.HEADER_BYTES - file.getValue();
            if (dead > file.getValue()) {
                mostlyDeadFiles.add(file.getKey());
                deadBytes += dead;
            }
        }
        if (deadBytes >= dueBytes()) {
            checkpointWanted = true;
        }
    }

    private long dueBytes() {
        return Math.max(checkpointAfter, contents.changedBytes());
    }

    private void checkpointIfItMayFit() {
        if (!room.isWorthTrying(leastBytesToWrite(), usableBytes(), System.nanoTime())) {
            checkpointFailures.incrementAndGet();
            throw DiskException.full(folder.path, null);
        }
        try {
            checkpoint();
        } catch (DiskException e) {
            if (e.kind() == DiskException.Kind.FULL) {
                room.wasTooSmall(leastBytesToWrite(), usableBytes(), System.nanoTime());
            }
            throw e;
        }
    }

    /** A checkpoint starts by giving the log's room back to the disk. */
    private long usableBytes() {
        return folder.disk.usableBytes(folder.path) + log.room();
    }

    private long leastBytesToWrite() {
        List<StoredPartition> changed = log.inspect(unused ->
                contents.partitions().stream().filter(stored -> stored.changed).toList());
        return changed.stream()
                .mapToLong(stored -> images.bytes(stored.table, stored.number))
                .sum();
    }
}
