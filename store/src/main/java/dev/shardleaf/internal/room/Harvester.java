package dev.shardleaf.internal.room;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.partition.Eviction;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.write.RowRemover;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the partitions in which an {@link Evictor} works. A writer starts with its own, so that writers of different
 * partitions do not meet. Rows are judged among all the store's, so a partition that deserves to grow finds none to evict, and
 * takes a page from another. It waits for no writer. Thread-safe, inside the write gate.
 *
 * <p>{@code own} is the partition, if any, that the caller holds as {@link RowRemover#remove} asks.
 */
final class Harvester {
    /** Any row among the lowest eighth may go. A smaller share would cost more looking, and hardly gain a hit. */
    private static final float VICTIM_SHARE = 0.125f;

    private static final float ANY_ROW = 2;

    /** How many places may have no page to give before the share is doubled. */
    private static final int TRIES_PER_SHARE = 32;

    /** Other partitions are first tried at their hands, since a hand that has never jumped meets its rows oldest first. */
    private static final int TRIES_AT_HANDS = 8;

    /** A writer evicts one row in this many of its partition at a time, and no more than this many, nor pages' worth. */
    private static final int ROWS_PER_STEP = 128;

    private static final int PAGES_PER_STEP = 16;

    /** Holes are closed before anything is evicted if they are more than one part in this many of a partition. */
    private static final int TOLERATED_HOLES = 16;

    private final PagePool pool;
    private final Eviction eviction;
    private final PagePartitions pagePartitions;
    private final Supplier<List<LocalPartition>> partitions;
    private final ScratchPool<Evictor> evictors = new ScratchPool<>(Evictor::new);
    private final AtomicLong draws = new AtomicLong();

    /** Looking for holes goes over all partitions, so after a vain look some calls pass without. Threads may race on it. */
    private int callsUntilLook;

    Harvester(
            PagePool pool,
            Eviction eviction,
            PagePartitions pagePartitions,
            Supplier<List<LocalPartition>> partitions) {
        this.pool = pool;
        this.eviction = eviction;
        this.pagePartitions = pagePartitions;
        this.partitions = partitions;
    }

    /** Evicts some of the caller's rows, for about this many new ones, and returns whether it did. */
    boolean evictRows(LocalPartition own, int rows) {
        long size = own.size();
        long rowsPerPage = size / Math.max(1, own.holding().data().owner.pagesInUse());
        long step = Math.min(size / ROWS_PER_STEP, Math.min(ROWS_PER_STEP, PAGES_PER_STEP * rowsPerPage));
        int wanted = (int) Math.max(Math.max(1, step), Math.min(rows, size / 32));
        return withEvictor(own, own, evictor -> evictor.evict(own, NO_PAGE, wanted, VICTIM_SHARE) > 0);
    }

    /** Frees a few pages of a partition that has many holes, and returns whether it did. */
    boolean closeHoles(@Nullable LocalPartition own) {
        if (--callsUntilLook > 0) {
            return false;
        }
        List<LocalPartition> all = partitions.get();
        for (LocalPartition partition : all) {
            PartitionData data = partition.holding().data();
            long holePages = data.heap.garbageBytes() / pool.pageSize();
            if (holePages > 1
                    && holePages > data.owner.pagesInUse() / TOLERATED_HOLES
                    && withEvictor(partition, own, evictor -> evictor.closeHoles(partition, PAGES_PER_STEP / 4))) {
                return true;
            }
        }
        callsUntilLook = all.size() / 8;
        return false;
    }

    /** Frees a page, if any can be. After the caller's partition it tries random pages, because victims are often found together. */
    boolean evictPage(@Nullable LocalPartition own) {
        if (own != null && freePage(own, NO_PAGE, own, VICTIM_SHARE)) {
            return true;
        }
        List<LocalPartition> candidates = List.of();
        for (float share = VICTIM_SHARE; share <= ANY_ROW; share *= 2) {
            for (int tries = 0; tries < TRIES_PER_SHARE; tries++) {
                int pageId = 1 + draw(pool.highestTakenId());
                LocalPartition partition = pagePartitions.ofOwner(pool.ownerInsideGate(pageId));
                if (partition == null || !partition.evicts()) {
                    candidates = candidates.isEmpty() ? eviction.candidates() : candidates;
                    if (candidates.isEmpty()) {
                        return eviction.shrinkPolicy();
                    }
                    partition = candidates.get(draw(candidates.size()));
                }
                boolean jumps = partition == own || tries >= TRIES_AT_HANDS;
                if (freePage(partition, jumps ? pageId : NO_PAGE, own, share)) {
                    return true;
                }
            }
        }
        return eviction.candidates().stream().anyMatch(partition -> freePage(partition, NO_PAGE, own, ANY_ROW));
    }

    private boolean freePage(LocalPartition partition, int firstPageId, @Nullable LocalPartition own, float share) {
        return withEvictor(partition, own, evictor -> evictor.freePage(partition, firstPageId, share));
    }

    /** Steps by the golden ratio, which covers the range evenly, and the same way in every run. */
    private int draw(int bound) {
        long fraction = draws.addAndGet(0x9E3779B97F4A7C15L) >>> Integer.SIZE;
        return (int) ((fraction * bound) >>> Integer.SIZE);
    }

    /** Runs a step in a partition that is the caller's own, or that no one is writing. */
    private boolean withEvictor(LocalPartition partition, @Nullable LocalPartition own, Predicate<Evictor> step) {
        Evictor evictor = evictors.borrow();
        boolean[] done = {false};
        if (partition == own) {
            done[0] = step.test(evictor);
        } else {
            RowRemover.tryHolding(partition, () -> false, () -> done[0] = step.test(evictor));
        }
        evictors.giveBack(evictor);
        return done[0];
    }
}
