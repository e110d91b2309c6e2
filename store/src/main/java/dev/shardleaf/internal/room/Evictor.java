package dev.shardleaf.internal.room;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.partition.Eviction;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.Ranking;
import dev.shardleaf.internal.partition.RawTable;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the partitions in which an {@link EvictionHand} works. A writer starts with its own, so that writers of different partitions do
 * not meet. Rows are judged among all the store's, so a partition that deserves to grow finds none to evict, and takes a page from
 * another. Thread-safe.
 */
final class Evictor {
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

    private final PagePool pool;
    private final Eviction eviction;
    private final PagePartitions pagePartitions;
    private final ScratchPool<EvictionHand> hands = new ScratchPool<>(EvictionHand::new);
    private final AtomicLong draws = new AtomicLong();

    Evictor(PagePool pool, Eviction eviction, PagePartitions pagePartitions) {
        this.pool = pool;
        this.eviction = eviction;
        this.pagePartitions = pagePartitions;
    }

    /** Evicts some of the writer's own rows, for about this many new ones, and returns whether it did. */
    boolean evictRows(Visit visit, LocalPartition own, int rows) {
        long size = own.size();
        long rowsPerPage = size / Math.max(1, own.holding().data().owner.pagesInUse());
        long step = Math.min(size / ROWS_PER_STEP, Math.min(ROWS_PER_STEP, PAGES_PER_STEP * rowsPerPage));
        int wanted = (int) Math.max(Math.max(1, step), Math.min(rows, size / 32));
        return withHand(visit, own, hand -> hand.evict(own, NO_PAGE, wanted, VICTIM_SHARE) > 0);
    }

    /** Frees a page, if any can be. After the writer's partition it tries random pages, because victims are often found together. */
    boolean evictPage(Visit visit) {
        Ranking rival = drawRival(visit);
        return (rival == null
                        ? freeOwnPage(visit)
                        : evictPageAmong(visit, partition -> partition.table().ranking() == rival, rival::candidates))
                || evictPageAmong(visit, partition -> true, eviction::candidates)
                || eviction.shrinkPolicies();
    }

    /**
     * Returns the ranking that is to give up rows in a full store, or null for the writer's own. Rows of two rankings cannot be compared, so each is
     * drawn as often as it has pages.
     */
    @Nullable
    Ranking drawRival(Visit visit) {
        LocalPartition drawn = eviction.hasBoundedTables()
                ? pagePartitions.ofOwner(pool.ownerInsideGate(1 + draw(pool.highestTakenId())))
                : null;
        Ranking ranking = drawn != null && drawn.evicts() ? drawn.table().ranking() : null;
        LocalPartition own = visit.own();
        return own != null && own.table().ranking() == ranking ? null : ranking;
    }

    /** The same, from one table. A writer who has a partition is writing that table. */
    boolean evictPageOf(Visit visit, RawTable table) {
        Ranking ranking = table.ranking();
        Predicate<LocalPartition> isOfTable = partition -> partition.table() == table;
        return ranking != null
                && (freeOwnPage(visit)
                        || evictPageAmong(
                                visit,
                                isOfTable,
                                () -> ranking.candidates().stream()
                                        .filter(isOfTable)
                                        .toList()));
    }

    private boolean freeOwnPage(Visit visit) {
        LocalPartition own = visit.own();
        return own != null && own.evicts() && freePage(visit, own, NO_PAGE, VICTIM_SHARE);
    }

    private boolean evictPageAmong(Visit visit, Predicate<LocalPartition> mayGive, Supplier<List<LocalPartition>> all) {
        List<LocalPartition> candidates = List.of();
        for (float share = VICTIM_SHARE; share <= ANY_ROW; share *= 2) {
            for (int tries = 0; tries < TRIES_PER_SHARE; tries++) {
                int pageId = 1 + draw(pool.highestTakenId());
                LocalPartition partition = pagePartitions.ofOwner(pool.ownerInsideGate(pageId));
                if (partition == null || !partition.evicts() || !mayGive.test(partition)) {
                    candidates = candidates.isEmpty() ? all.get() : candidates;
                    if (candidates.isEmpty()) {
                        return false;
                    }
                    partition = candidates.get(draw(candidates.size()));
                }
                boolean jumps = partition == visit.own() || tries >= TRIES_AT_HANDS;
                if (freePage(visit, partition, jumps ? pageId : NO_PAGE, share)) {
                    return true;
                }
            }
        }
        return all.get().stream().anyMatch(partition -> freePage(visit, partition, NO_PAGE, ANY_ROW));
    }

    private boolean freePage(Visit visit, LocalPartition partition, int firstPageId, float share) {
        return withHand(visit, partition, hand -> hand.freePage(partition, firstPageId, share));
    }

    /** Steps by the golden ratio, which covers the range evenly, and the same way in every run. */
    private int draw(int bound) {
        long fraction = draws.addAndGet(0x9E3779B97F4A7C15L) >>> Integer.SIZE;
        return (int) ((fraction * bound) >>> Integer.SIZE);
    }

    private boolean withHand(Visit visit, LocalPartition partition, Predicate<EvictionHand> step) {
        EvictionHand hand = hands.borrow();
        boolean done = visit.run(partition, true, Visit.PATIENCE_TO_EVICT_NANOS, () -> step.test(hand));
        hands.giveBack(hand);
        return done;
    }
}
