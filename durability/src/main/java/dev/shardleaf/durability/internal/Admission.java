package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.DiskSpace.Pressure;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Gives writes their room on the disk, within what {@link DiskSpace} allows. A writer that finds none runs a checkpoint
 * itself, and is refused only if that does not help. Thread-safe.
 *
 * <p>Removals may take the room that is kept for a checkpoint, since they make that checkpoint smaller.
 */
public final class Admission {
    /** Writers that were already under way add garbage during the first checkpoint, so one may not be enough. */
    private static final int MAX_ROUNDS = 3;

    /**
     * The disk is measured again at the latest when so many bytes of runs have been admitted. That visits every
     * partition.
     */
    private static final int RUN_STEP_BYTES = 8 << 20;

    /** A write is small if those under way are so many times as large. */
    private static final int SMALL_WRITE_PARTS = 64;

    /**
     * How long a write that lacks room waits for those under way. It is bounded because one of them may be waiting for
     * it.
     */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long POLL_NANOS = 100_000;

    private final Log log;
    private final Upkeep upkeep;
    private final DiskSpace space;
    private final AtomicLong runBytesLeft = new AtomicLong();

    /** The total size of the bulk loads that are being written, or are waiting to be. */
    private final AtomicLong loadingBytes = new AtomicLong();

    /**
     * Set while a writer is making room, so that no other writer takes that room. Also set after a writer that could
     * not wait was refused.
     */
    private volatile boolean roomWanted;

    Admission(Log log, Upkeep upkeep) {
        this.log = log;
        this.upkeep = upkeep;
        this.space = upkeep.space;
    }

    /** Makes a writer wait if a checkpoint must come first. The caller must hold no lock that a checkpoint needs. */
    public void pace() {
        upkeep.awaitOutrunCheckpoint();
        if (roomWanted || space.pressure() == Pressure.HIGH) {
            upkeep.exclusively(() -> {
                space.measure();
                if (roomWanted || space.pressure() == Pressure.HIGH) {
                    roomWanted = false;
                    upkeep.removeGarbage();
                }
            });
        }
    }

    /**
     * Sets room aside in the log, until {@link Log#unreserve}. The caller must hold nothing that a checkpoint waits
     * for.
     */
    public void reserve(long bytes, boolean onlyRemovals) {
        if (!tryReserve(bytes, true) && !(fitsBesideLargeWrite(bytes) && tryReserve(bytes, false))) {
            upkeep.exclusively(() -> {
                roomWanted = true;
                try {
                    makeRoomAndReserve(bytes, onlyRemovals);
                } finally {
                    roomWanted = false;
                }
            });
        }
    }

    /** Like {@link #reserve}, for a caller who holds locks. If it is refused, the next write starts by making room. */
    public void reserveAtOnce(long bytes, boolean onlyRemovals) {
        try {
            log.reserve(bytes, !onlyRemovals);
        } catch (DiskException e) {
            roomWanted = true;
            throw e;
        }
    }

    /**
     * Frees disk space, if necessary, for the next rows of a transfer. It never refuses them, because they may replace
     * other rows.
     */
    public void makeRoomForRuns(long bytes) {
        if (runBytesLeft.addAndGet(-bytes) < 0) {
            if (bytes > space.bytesForRuns()) {
                upkeep.exclusively(() -> removeGarbageFor(bytes));
            }
            runBytesLeft.set(Math.min(RUN_STEP_BYTES, (space.bytesForRuns() - bytes) / 2));
        }
        space.countRuns(bytes);
    }

    /**
     * Clears garbage out of the way of a load, and runs it. If the disk is short, no checkpoint and no other load
     * starts until it has ended, since each would count on the same room. The caller must hold nothing that a
     * checkpoint waits for.
     */
    public void runLoad(long rowBytes, Runnable load) {
        long bytes = rowBytes + FileSweeper.BLOCK_BYTES;
        try {
            if (loadingBytes.addAndGet(bytes) <= space.bytesForRuns() / 2) {
                load.run();
            } else {
                upkeep.exclusively(() -> {
                    removeGarbageFor(bytes);
                    load.run();
                });
            }
        } finally {
            space.countRuns(bytes);
            loadingBytes.addAndGet(-bytes);
        }
    }

    /**
     * Throws unless a checkpoint can remove the garbage that some runs are about to leave. They have been written, and
     * memory has both their rows and those that they replace.
     */
    public void checkRoomAfterRuns(long bytes) {
        if (space.measure() + bytes < log.reservedBytes()) {
            throw space.refusal(bytes);
        }
    }

    private void removeGarbageFor(long runBytes) {
        upkeep.sweepIfWanted();
        if (runBytes > space.bytesForRuns()) {
            upkeep.removeGarbage();
        }
    }

    private void makeRoomAndReserve(long bytes, boolean onlyRemovals) {
        long giveUpAt = System.nanoTime() + PATIENCE_NANOS;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            // The room that other writes have is not gone for good, and a checkpoint beside them would need it twice.
            while (log.reservedBytes() > 0 && System.nanoTime() - giveUpAt < 0) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            if (tryReserve(bytes, true)) {
                return;
            }
            if (!upkeep.sweepIfWanted() && (bytes > space.spareWithoutGarbage() || !upkeep.removeGarbage())) {
                break;
            }
        }
        log.reserve(bytes, !onlyRemovals);
    }

    /**
     * Returns whether a small write fits although a large one has reserved the room. A large write stays reserved until
     * its last row is in the log, so its earlier rows count twice against the limit, and no checkpoint helps with that.
     * A checkpoint could even deadlock: it would wait for the large write, which may be waiting for the listener that
     * makes this small one.
     */
    private boolean fitsBesideLargeWrite(long bytes) {
        long reserved = log.reservedBytes();
        return bytes <= reserved / SMALL_WRITE_PARTS && reserved + 2 * bytes <= space.measure();
    }

    private boolean tryReserve(long bytes, boolean withinLimit) {
        try {
            log.reserve(bytes, withinLimit);
            return true;
        } catch (DiskException e) {
            if (e.kind() != DiskException.Kind.FULL) {
                throw e;
            }
            return false;
        }
    }
}
