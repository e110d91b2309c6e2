package dev.shardleaf.internal.room;

import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.freelist.internal.Evacuator;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Compacts a whole store, for {@code Store.compact}. A write that finds no page has the {@link Scavenger}. Thread-safe.
 *
 * <p>It works in short steps, each as one more writer of a partition. Rows keep their content, so no hook hears of it.
 */
public final class Compactor {
    private static final int PAGES_PER_STEP = 16;

    /** How often to go back for what other writers were in the way of. */
    private static final int ROUNDS = 4;

    private final PagePool pool;
    private final PagePartitions pagePartitions;
    private final Supplier<List<LocalPartition>> partitions;
    private final ReentrantLock shrinking = new ReentrantLock();

    public Compactor(PagePool pool, PagePartitions pagePartitions, Supplier<List<LocalPartition>> partitions) {
        this.pool = pool;
        this.pagePartitions = pagePartitions;
        this.partitions = partitions;
    }

    /** Frees every page that it can, moves the rest together, and gives the emptied chunks back to the system. */
    public void compactAll(Runnable drainOthers) {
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
            for (LocalPartition partition : partitions.get()) {
                partition.locks.asWriter(data -> data.index.newCompactor().drain());
            }
            for (int next = 1; next <= highestId; next++) {
                int pageId = next;
                LocalPartition partition = pagePartitions.ofOwner(pool.ownerOf(pageId, PageHeader.DATA));
                if (partition != null) {
                    partition.locks.asWriter(data -> evacuator.drain(data.heap, data.index.newCompactor(), pageId));
                }
            }
        }
    }
}
