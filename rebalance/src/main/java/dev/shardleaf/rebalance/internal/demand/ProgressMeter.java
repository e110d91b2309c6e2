package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.TransferProgress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Counts what a transfer has done. Thread-safe. */
final class ProgressMeter {
    private static final long RUNNING = -1;

    private final LongSupplier nanos;
    private long startedAt;
    private long stoppedAt = RUNNING;
    private int sessions;
    private int resumes;
    private int partitions;
    private int partitionsDone;
    private long rows;
    private long expectedRows;
    private long payloadBytes;
    private long rowsRolledBack;
    private long changes;

    ProgressMeter(LongSupplier nanos) {
        this.nanos = nanos;
    }

    synchronized void startSession(int partitions, long announcedRows) {
        if (sessions++ == 0) {
            startedAt = nanos.getAsLong();
        }
        this.partitions = partitions;
        expectedRows = rows + announcedRows;
    }

    synchronized void countResume() {
        resumes++;
    }

    synchronized void countBytes(long bytes) {
        payloadBytes += bytes;
    }

    synchronized void countRows(int supplied, long rolledBack) {
        rows += supplied;
        rowsRolledBack += rolledBack;
    }

    synchronized void countSkippedRows(long skipped) {
        expectedRows -= skipped;
    }

    synchronized void countChanges(int applied) {
        changes += applied;
    }

    synchronized void countPartition() {
        if (++partitionsDone == partitions) {
            stop();
        }
    }

    /** Sets the end of the elapsed time. A handoff sets it again. */
    synchronized void stop() {
        stoppedAt = nanos.getAsLong();
    }

    synchronized void stopIfRunning() {
        if (stoppedAt == RUNNING) {
            stop();
        }
    }

    synchronized TransferProgress progress() {
        long elapsed = (stoppedAt == RUNNING ? nanos.getAsLong() : stoppedAt) - startedAt;
        boolean done = partitionsDone == partitions;
        long expected = done ? rows : Math.max(rows, expectedRows);
        Optional<Duration> timeLeft = Optional.empty();
        if (done) {
            timeLeft = Optional.of(Duration.ZERO);
        } else if (rows > 0 && stoppedAt == RUNNING) {
            timeLeft = Optional.of(Duration.ofNanos((long) ((double) elapsed * (expected - rows) / rows)));
        }
        return new Progress(
                rows,
                expected,
                payloadBytes,
                rowsRolledBack,
                changes,
                partitions,
                partitionsDone,
                resumes,
                sessions - 1,
                Duration.ofNanos(elapsed),
                timeLeft);
    }

    private record Progress(
            long rows,
            long expectedRows,
            long payloadBytes,
            long rowsRolledBack,
            long changes,
            int partitions,
            int partitionsDone,
            int resumes,
            int restarts,
            Duration elapsed,
            Optional<Duration> timeLeft)
            implements TransferProgress {}
}
