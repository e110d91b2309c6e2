package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Backoff;
import dev.shardleaf.core.internal.Closures;
import dev.shardleaf.core.internal.IndexCompactor;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.freelist.internal.Evacuator;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a store's garbage into free pages, for a write that has found none, and for {@code Store.compact}. Thread-safe.
 *
 * <p>It works in short steps, each as one more writer of a partition. Rows keep their content, so no hook hears of it.
 */
final class Compactor {
    private static final int PAGES_PER_STEP = 16;

    /** How often to go back for what other writers were in the way of. */
    private static final int ROUNDS = 4;

    private static final long PAUSE_NANOS = 500_000;

    /** How long to wait for a writer who holds a whole partition. It is bounded because that one may be waiting for us. */
    private static final long PATIENCE_NANOS = 500_000_000;

    private record Candidate(LocalPartition partition, double garbageShare) {}

    private final PagePool pool;
    private final Supplier<List<LocalPartition>> partitions;
    private final ReentrantLock shrinking = new ReentrantLock();

    /** Whoever holds this only tries other locks, so a writer may wait for it while holding its own. */
    private final ReentrantLock makingRoom = new ReentrantLock();

    private final Evacuator roomEvacuator = new Evacuator();
    private final AtomicLong pagesMade = new AtomicLong();

    // What the last round left behind: any garbage, and the sparsest partition that a writer kept it out of.
    private boolean leftGarbage;
    private @Nullable LocalPartition leftBusy;

    Compactor(PagePool pool, Supplier<List<LocalPartition>> partitions) {
        this.pool = pool;
        this.partitions = partitions;
    }

    /** Frees a few pages, from the sparsest partitions first, and returns whether it or another thread freed any. */
    boolean makeRoom() {
        long madeBefore = pagesMade.get();
        for (int round = 1; ; round++) {
            LocalPartition busy;
            makingRoom.lock();
            try {
                if (pagesMade.get() == madeBefore) {
                    freeSomePages();
                }
                busy = leftBusy;
                leftBusy = null;
                if (pagesMade.get() != madeBefore || (!leftGarbage && busy == null) || round == ROUNDS) {
                    return pagesMade.get() != madeBefore;
                }
            } finally {
                makingRoom.unlock();
            }
            LockSupport.parkNanos(PAUSE_NANOS);
            if (busy != null) {
                freePagesAfterWriter(busy, madeBefore);
            }
        }
    }

    /** Frees every page that it can, moves the rest together, and gives the emptied chunks back to the system. */
    void compactAll(Runnable drainOthers) {
        Closures.refuseIfInside();
        shrinking.lock();
        try {
            Evacuator evacuator = new Evacuator();
            partitions.get().forEach(partition -> compact(partition, evacuator));
            pool.shrink(highestId -> {
                drainOthers.run();
                drain(highestId, evacuator);
            });
        } finally {
            shrinking.unlock();
        }
    }

    private void freeSomePages() {
        long goal = pagesMade.get() + PAGES_PER_STEP;
        leftGarbage = false;
        for (Candidate candidate : sparsestFirst()) {
            LocalPartition partition = candidate.partition();
            if (pagesMade.get() < goal) {
                partition.locks.tryAsWriter(() -> false, data -> freePages(partition, data));
                boolean hasGarbage = partition.holding().data().heap.garbageBytes() > 0;
                leftGarbage |= hasGarbage;
                if (leftBusy == null && (hasGarbage || isWorthPacking(partition)) && !partition.isStuck()) {
                    leftBusy = partition;
                }
            }
        }
    }

    /** Waits, without {@link #makingRoom}, for the writer who has the partition's turn or its whole index. */
    private void freePagesAfterWriter(LocalPartition partition, long madeBefore) {
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        BooleanSupplier patient =
                () -> pagesMade.get() == madeBefore && !partition.isStuck() && System.nanoTime() - deadline < 0;
        partition.locks.tryAsWriter(patient, data -> {
            ReentrantLock shapeLock = data.index.newCompactor().shapeLock();
            for (int round = 0; isHeldByAnother(shapeLock) && patient.getAsBoolean(); ) {
                round = Backoff.pause(round);
            }
            makingRoom.lock();
            try {
                freePages(partition, data);
            } finally {
                makingRoom.unlock();
            }
        });
        if (pagesMade.get() == madeBefore) {
            partition.markStuck();
        }
    }

    private void freePages(LocalPartition partition, PartitionData data) {
        IndexCompactor index = data.index.newCompactor();
        boolean busy = isHeldByAnother(index.shapeLock());
        int freed = roomEvacuator.emptyWorstPages(data.heap, index, PAGES_PER_STEP);
        if (freed == 0 && isWorthPacking(partition) && !index.shapeLock().isLocked()) {
            data.packedAtPosition = partition.position();
            freed = index.pack();
        }
        if (freed == 0 && !busy && !isHeldByAnother(index.shapeLock())) {
            partition.markStuck();
        }
        pagesMade.addAndGet(freed);
    }

    private static boolean isHeldByAnother(ReentrantLock lock) {
        return lock.isLocked() && !lock.isHeldByCurrentThread();
    }

    /** Packing reads a whole index, so it must be paid for by changes since the last time. */
    private static boolean isWorthPacking(LocalPartition partition) {
        PartitionData data = partition.holding().data();
        return Math.abs(partition.position() - data.packedAtPosition) > data.index.size() / 4;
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

    private void compact(LocalPartition partition, Evacuator evacuator) {
        // Other writers may make garbage as fast as it goes, so the steps are counted.
        int steps = partition.holding().data().owner.pagesInUse() / PAGES_PER_STEP + ROUNDS;
        while (steps-- > 0 && partition.holding().data().heap.garbageBytes() > 0) {
            partition.locks.asWriter(
                    data -> evacuator.emptyWorstPages(data.heap, data.index.newCompactor(), PAGES_PER_STEP));
        }
        partition.locks.asWriter(data -> data.index.newCompactor().pack());
    }

    private void drain(int highestId, Evacuator evacuator) {
        for (int round = 0; round < ROUNDS && pool.hasDrainingPages(); round++) {
            Map<Integer, LocalPartition> byOwner = new HashMap<>();
            for (LocalPartition partition : partitions.get()) {
                byOwner.put(partition.holding().data().owner.id(), partition);
                partition.locks.asWriter(data -> data.index.newCompactor().drain());
            }
            for (int next = 1; next <= highestId; next++) {
                int pageId = next;
                LocalPartition partition = byOwner.get(pool.ownerOf(pageId, PageHeader.DATA));
                if (partition != null) {
                    partition.locks.asWriter(data -> evacuator.drain(data.heap, data.index.newCompactor(), pageId));
                }
            }
        }
    }
}
