package dev.shardleaf.internal.room;

import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionLocks;
import dev.shardleaf.internal.partition.RoomRequest;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One pass of those who make room, through partitions that others may be writing. It only tries their locks, and remembers how long the
 * writers that it met are worth waiting for. For one thread, which is inside the write gate and holds no index lock of those partitions.
 */
final class Visit {
    /** For a writer who has one index page, or a few pages in hand. */
    static final long BRIEF_PATIENCE_NANOS = 2_000_000;

    /** For a writer who has a whole partition. It is bounded because that one may be asleep in a closure. */
    static final long PATIENCE_NANOS = 500_000_000;

    /** The same, where rows could be evicted: an evicting store is not expected to refuse a write. */
    static final long PATIENCE_TO_EVICT_NANOS = 10_000_000_000L;

    private final RoomRequest request;
    private final Set<Thread> waiters;
    private final boolean borrows;

    /** A lock that is always busy is never got by trying, so the next pass queues for this one, briefly. */
    private @Nullable LocalPartition awaited;

    private @Nullable LocalPartition busy;
    private long patienceNanos;

    /**
     * Creates a visit on behalf of a request, whose own partitions it may work in.
     *
     * @param waiters the threads that are waiting for room themselves, and so will not let go
     * @param borrows whether it may also work in partitions that those have lent, as only the holder of the {@link Room}'s lock may
     */
    Visit(RoomRequest request, Set<Thread> waiters, boolean borrows) {
        this.request = request;
        this.waiters = waiters;
        this.borrows = borrows;
    }

    /** Creates a visit of a thread that holds nothing. */
    Visit() {
        this(new RoomRequest(null), Set.of(), false);
    }

    /** Returns the partition that the request is for, if the writer has its turn. */
    @Nullable
    LocalPartition own() {
        return request.held.isEmpty() ? null : request.held.get(0);
    }

    /**
     * Runs a step with the partition's turn, and returns whether that was free and the step did something.
     *
     * @param removes whether the step removes rows, and so needs the index's shape lock too
     * @param patience how long a writer who is in the way is worth waiting for
     */
    boolean run(LocalPartition partition, boolean removes, long patience, BooleanSupplier step) {
        PartitionLocks.Loan loan = request.held.contains(partition)
                ? request.loan
                : borrows ? partition.locks.loan() : PartitionLocks.Loan.NONE;
        if (loan != PartitionLocks.Loan.NONE) {
            return (!removes || loan == PartitionLocks.Loan.MOVE_OR_REMOVE_ROWS)
                    && runInShape(partition, removes, patience, step);
        }
        ReentrantLock turn = partition.locks.turn();
        if (turn.isHeldByCurrentThread() || !tryLock(turn, partition)) {
            Thread holder = partition.locks.turnHolder();
            if (holder == null || !waiters.contains(holder) || partition.locks.loan() != PartitionLocks.Loan.NONE) {
                waitFor(partition, patience);
            }
            return false;
        }
        try {
            return !partition.table().pool().isStopped() && runInShape(partition, removes, patience, step);
        } catch (Error e) {
            throw partition.table().pool().stop(e);
        } finally {
            turn.unlock();
        }
    }

    /** Notes that another pass may get further, once a writer has moved on. */
    void waitFor(@Nullable LocalPartition partition, long patience) {
        if (patience > patienceNanos) {
            patienceNanos = patience;
            busy = partition;
        }
    }

    /** Has no one wait to compact the partition that was most worth waiting for, until it has changed. */
    void noteVainWait() {
        if (busy != null) {
            busy.holding().data().waitedInVainAt = busy.changes();
        }
    }

    /** Pauses and starts another pass, if a writer that was in the way is still worth waiting for. Returns whether it did. */
    boolean pauseIfWorthwhile(long waitedNanos) {
        if (waitedNanos >= patienceNanos) {
            return false;
        }
        LockSupport.parkNanos(
                ThreadLocalRandom.current().nextLong(200_000)); // At random, so that waiters do not keep meeting.
        awaited = busy;
        busy = null;
        patienceNanos = 0;
        return true;
    }

    /** A hash table's shape lock is its only one, so compaction gains nothing without it either. */
    private boolean runInShape(LocalPartition partition, boolean removes, long patience, BooleanSupplier step) {
        if (!removes && !partition.table().order().isHashed()) {
            return step.getAsBoolean();
        }
        ReentrantLock shapeLock = partition.holding().data().shapeLock;
        if (!tryLock(shapeLock, partition)) {
            waitFor(partition, patience);
            return false;
        }
        try {
            return step.getAsBoolean();
        } finally {
            shapeLock.unlock();
        }
    }

    private boolean tryLock(ReentrantLock lock, LocalPartition partition) {
        if (lock.tryLock()) {
            return true;
        }
        if (partition != awaited) {
            return false;
        }
        awaited = null;
        boolean interrupted = Thread.interrupted();
        try {
            return lock.tryLock(1, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
            return false;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
