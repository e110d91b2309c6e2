package dev.shardleaf.internal.room;

import static dev.shardleaf.freelist.internal.Evacuator.PAGES_PER_STEP;
import static dev.shardleaf.freelist.internal.Evacuator.ROUNDS;

import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.Evacuator;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.PartitionData;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Turns holes into free pages, by moving rows together and packing indexes: a little for a write that has found no page, or all of them
 * for {@code Store.compact}. Rows keep their content, so no hook hears of it. Thread-safe.
 */
final class Compactor {
    /** Holes are closed before anything is evicted if they are more than one part in this many of a partition. */
    private static final int TOLERATED_HOLES = 16;

    private record Candidate(LocalPartition partition, double holeShare) {}

    private final PagePool pool;
    private final PagePartitions pagePartitions;
    private final Supplier<List<LocalPartition>> partitions;
    private final ScratchPool<Evacuator> evacuators = new ScratchPool<>(Evacuator::new);
    private final ReentrantLock shrinking = new ReentrantLock();

    /** Looking for large holes goes over all partitions, so after a vain look some calls pass without. Threads may race on it. */
    private int callsUntilLook;

    Compactor(PagePool pool, PagePartitions pagePartitions, Supplier<List<LocalPartition>> partitions) {
        this.pool = pool;
        this.pagePartitions = pagePartitions;
        this.partitions = partitions;
    }

    /** Frees a few pages of a partition that has many holes, and returns whether it did. */
    boolean closeLargeHoles(Visit visit) {
        if (--callsUntilLook > 0) {
            return false;
        }
        List<LocalPartition> all = partitions.get();
        for (LocalPartition partition : all) {
            PartitionData data = partition.holding().data();
            long holePages = data.heap.garbageBytes() / pool.pageSize();
            if (holePages > Math.max(1, data.owner.pagesInUse() / TOLERATED_HOLES)
                    && visit.run(partition, false, 0, () -> moveRows(partition, PAGES_PER_STEP / 4))) {
                return true;
            }
        }
        callsUntilLook = all.size() / 8;
        return false;
    }

    /** Frees a few pages of the partition with the most holes for its size, or of the next, and returns whether it did. */
    boolean freeSomePages(Visit visit) {
        return freeSomePages(visit, partitions.get());
    }

    /** The same, among these partitions. */
    boolean freeSomePages(Visit visit, List<LocalPartition> among) {
        List<Candidate> candidates = new ArrayList<>();
        for (LocalPartition partition : among) {
            PartitionData data = partition.holding().data();
            long holeBytes = data.heap.garbageBytes();
            if (holeBytes > 0 || isWorthPacking(partition)) {
                candidates.add(new Candidate(partition, holeBytes / (data.owner.pagesInUse() + 1.0)));
            }
        }
        candidates.sort(Comparator.comparingDouble(Candidate::holeShare).reversed());
        for (Candidate candidate : candidates) {
            LocalPartition partition = candidate.partition();
            long patience = partition.holding().data().waitedInVainAt == partition.changes() ? 0 : Visit.PATIENCE_NANOS;
            if (visit.run(partition, false, patience, () -> moveRows(partition, PAGES_PER_STEP) || pack(partition))) {
                return true;
            }
            if (partition.holding().data().heap.garbageBytes() > 0) { // A writer has some of its rows' entries.
                visit.waitFor(partition, Math.min(patience, Visit.BRIEF_PATIENCE_NANOS));
            }
        }
        return false;
    }

    /** Frees every page that it can, moves the rest together, and gives the emptied chunks back to the system. */
    public void compactAll(Runnable drainOthers) {
        Closures.admitWrite(pool);
        shrinking.lock();
        try {
            partitions.get().forEach(this::compact);
            pool.shrink(highestId -> {
                drainOthers.run();
                drain(highestId);
            });
        } finally {
            shrinking.unlock();
        }
    }

    private boolean moveRows(LocalPartition partition, int pages) {
        PartitionData data = partition.holding().data();
        Evacuator evacuator = evacuators.borrow();
        int freed = evacuator.emptyWorstPages(data.heap, data.index.newCompactor(), pages);
        evacuators.giveBack(evacuator);
        return freed > 0;
    }

    /** Packing reads a whole index, so it must be paid for by changes since the last time. */
    private static boolean isWorthPacking(LocalPartition partition) {
        return Math.abs(partition.changes() - partition.holding().data().packedAt) > partition.size() / 4;
    }

    private static boolean pack(LocalPartition partition) {
        PartitionData data = partition.holding().data();
        if (!isWorthPacking(partition) || data.shapeLock.isLocked() != data.shapeLock.isHeldByCurrentThread()) {
            return false;
        }
        data.packedAt = partition.changes();
        return data.index.newCompactor().pack() > 0;
    }

    private void compact(LocalPartition partition) {
        RowHeap heap = partition.holding().data().heap;
        if (heap.garbageBytes() > 0) {
            Evacuator.repeatWhileGarbage(heap, () -> inTurn(partition, data -> moveRows(partition, PAGES_PER_STEP)));
        }
        inTurn(partition, data -> data.index.newCompactor().pack());
    }

    private void drain(int highestId) {
        Evacuator evacuator = new Evacuator();
        for (int round = 0; round < ROUNDS && pool.hasDrainingPages(); round++) {
            for (LocalPartition partition : partitions.get()) {
                inTurn(partition, data -> data.index.newCompactor().drain());
            }
            for (int next = 1; next <= highestId; next++) {
                int pageId = next;
                LocalPartition partition = pagePartitions.ofOwner(pool.ownerOf(pageId, PageHeader.DATA));
                if (partition != null) {
                    inTurn(partition, data -> evacuator.drain(data.heap, data.index.newCompactor(), pageId));
                }
            }
        }
    }

    private void inTurn(LocalPartition partition, Consumer<PartitionData> step) {
        partition.locks.inTurn(() -> {
            try {
                step.accept(partition.holding().data());
            } catch (Error e) {
                throw pool.stop(e);
            }
        });
    }
}
