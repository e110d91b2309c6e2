package dev.shardleaf.internal.room;

import static dev.shardleaf.internal.partition.CompactionMarks.isStuck;
import static dev.shardleaf.internal.partition.CompactionMarks.isWorthPacking;
import static dev.shardleaf.internal.partition.CompactionMarks.markPacked;
import static dev.shardleaf.internal.partition.CompactionMarks.markStuck;

import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.sync.Backoff;
import dev.shardleaf.freelist.internal.Evacuator;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a little garbage into free pages, for a write that has found none. It may run in the middle of that write, so it only
 * tries locks, and waits for another writer only for a bounded time. Thread-safe, inside the write gate.
 *
 * <p>Like the {@link Compactor}, it works as one more writer of a partition, and no hook hears of it.
 */
final class Scavenger {
    private static final int PAGES_PER_STEP = 16;

    /** How often to go back for what other writers were in the way of. */
    private static final int ROUNDS = 4;

    private static final long PAUSE_NANOS = 500_000;

    /** How long to wait for a writer who holds a whole partition. It is bounded because that one may be waiting for us. */
    private static final long PATIENCE_NANOS = 500_000_000;

    private record Candidate(LocalPartition partition, double garbageShare) {}

    /** What a round left behind: any garbage, and the sparsest partition that a writer may have kept it out of. */
    private record Leftovers(boolean garbage, @Nullable LocalPartition busy) {}

    private final Supplier<List<LocalPartition>> partitions;
    private final AtomicLong pagesMade = new AtomicLong();

    /** Guards the evacuator. Whoever holds it only tries other locks, so a writer may wait for it while holding its own. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Evacuator evacuator = new Evacuator();

    Scavenger(Supplier<List<LocalPartition>> partitions) {
        this.partitions = partitions;
    }

    /** Frees a few pages, from the sparsest partitions first, and returns whether it or another thread freed any. */
    boolean makeRoom() {
        long madeBefore = pagesMade.get();
        for (int round = 1; ; round++) {
            Leftovers left;
            lock.lock();
            try {
                if (pagesMade.get() != madeBefore) {
                    return true;
                }
                left = freeSomePages();
                if (pagesMade.get() != madeBefore || (!left.garbage() && left.busy() == null) || round == ROUNDS) {
                    return pagesMade.get() != madeBefore;
                }
            } finally {
                lock.unlock();
            }
            LockSupport.parkNanos(PAUSE_NANOS);
            if (left.busy() != null) {
                freePagesAfterWriter(left.busy(), madeBefore);
            }
        }
    }

    private Leftovers freeSomePages() {
        long goal = pagesMade.get() + PAGES_PER_STEP;
        boolean leftGarbage = false;
        LocalPartition busy = null;
        for (Candidate candidate : sparsestFirst()) {
            if (pagesMade.get() >= goal) {
                break;
            }
            LocalPartition partition = candidate.partition();
            partition.locks.tryAsWriter(() -> false, data -> freePages(partition, data));
            boolean hasGarbage = partition.holding().data().heap.garbageBytes() > 0;
            leftGarbage |= hasGarbage;
            if (busy == null && (hasGarbage || isWorthPacking(partition)) && !isStuck(partition)) {
                busy = partition;
            }
        }
        return new Leftovers(leftGarbage, busy);
    }

    /** Waits, without our lock, for the writer who has the partition's turn or its whole index. */
    private void freePagesAfterWriter(LocalPartition partition, long madeBefore) {
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        BooleanSupplier patient =
                () -> pagesMade.get() == madeBefore && !isStuck(partition) && System.nanoTime() - deadline < 0;
        partition.locks.tryAsWriter(patient, data -> {
            for (int round = 0; isHeldByAnother(data.shapeLock) && patient.getAsBoolean(); ) {
                round = Backoff.pause(round);
            }
            lock.lock();
            try {
                freePages(partition, data);
            } finally {
                lock.unlock();
            }
        });
        if (pagesMade.get() == madeBefore) {
            markStuck(partition);
        }
    }

    private void freePages(LocalPartition partition, PartitionData data) {
        IndexCompactor index = data.index.newCompactor();
        boolean busy = isHeldByAnother(data.shapeLock);
        int freed = evacuator.emptyWorstPages(data.heap, index, PAGES_PER_STEP);
        if (freed == 0 && isWorthPacking(partition) && !data.shapeLock.isLocked()) {
            markPacked(partition);
            freed = index.pack();
        }
        if (freed == 0 && !busy && !isHeldByAnother(data.shapeLock)) {
            markStuck(partition);
        }
        pagesMade.addAndGet(freed);
    }

    private static boolean isHeldByAnother(ReentrantLock lock) {
        return lock.isLocked() && !lock.isHeldByCurrentThread();
    }

    private List<Candidate> sparsestFirst() {
        List<Candidate> candidates = new ArrayList<>();
        for (LocalPartition partition : partitions.get()) {
            PartitionData data = partition.holding().data();
            long garbageBytes = data.heap.garbageBytes();
            if (garbageBytes > 0 || isWorthPacking(partition)) {
                candidates.add(new Candidate(partition, garbageBytes / (data.owner.pagesInUse() + 1.0)));
            }
        }
        candidates.sort(Comparator.comparingDouble(Candidate::garbageShare).reversed());
        return candidates;
    }
}
