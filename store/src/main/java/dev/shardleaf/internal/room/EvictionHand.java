package dev.shardleaf.internal.room;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.Evacuator;
import dev.shardleaf.freelist.internal.PageKeys;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.Ranking;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.policy.Policy;

/**
 * Evicts from one partition at a time, within a step of a {@link Visit}. Each partition has a hand
 * that goes round its pages from the oldest to the newest. Of each page it takes the rows that stand low with the policy,
 * and leaves the others where they are. Reusable, for one thread at a time.
 */
final class EvictionHand {
    /** The hand stops where victims are fewer than one row in this many, allowing for chance. */
    private static final int ROWS_PER_VICTIM = 24;

    private static final int BARREN_ROWS = 64;

    /** How many pages' worth of rows may go for the sake of one free page. */
    private static final int PAGES_PER_FREE_PAGE = 4;

    /** A page is finished, so that rows of one age leave it empty, unless that takes more than one part in this many. */
    private static final int SURPLUS_PARTS = 64;

    private final PageKeys page = new PageKeys();
    private final RowBuffer victims = new RowBuffer();
    private final RowRemover remover = new RowRemover();
    private final Evacuator evacuator = new Evacuator();

    /**
     * Evicts about this many rows that stand below {@code share}, and returns how many.
     *
     * @param firstPageId where to start instead of at the hand, if that is one of the partition's pages. The hand
     *     follows only if there are victims.
     * @throws StorageException if the disk could not record that
     */
    int evict(LocalPartition partition, int firstPageId, int wantedRows, float share) {
        PartitionData data = partition.holding().data();
        RawTable table = partition.table();
        victims.clear();
        Ranking ranking = table.ranking();
        if (ranking == null) {
            return 0;
        }
        Policy policy = ranking.policy;
        int rowsSeen = 0;
        int mostRows = (int) Math.max(wantedRows, Math.min(partition.size() / SURPLUS_PARTS, Integer.MAX_VALUE));
        int pagesLeft = partition.evicts() ? data.owner.pagesInUse() : 0;
        boolean jumps = data.owner.isInUse(firstPageId);
        int pageId = jumps ? firstPageId : data.owner.hand();
        while (pagesLeft-- > 0
                && victims.size() < wantedRows
                && rowsSeen < BARREN_ROWS + ROWS_PER_VICTIM * victims.size()) {
            page.clear();
            page.addAll(data.heap, pageId);
            int seen = policy.chooseVictims(page.keys(), Ranking.seedOf(table), share, victims, mostRows);
            rowsSeen += seen;
            pageId = seen == page.keys().size() ? data.owner.pageAfter(pageId) : pageId;
            if (!jumps || victims.size() > 0) {
                data.owner.moveHand(pageId);
            }
        }
        int evicted = remover.remove(partition, victims, Change.Cause.EVICTED, null);
        policy.countChanges(evicted);
        table.meters().add(Count.EVICTIONS, evicted);
        return evicted;
    }

    /** Evicts rows that stand below {@code share} until that frees a page, moving others if need be. Returns whether it did. */
    boolean freePage(LocalPartition partition, int firstPageId, float share) {
        PartitionData data = partition.holding().data();
        int pagesBefore = data.owner.pagesInUse();
        int rowsPerPage = (int) (partition.size() / Math.max(1, pagesBefore)) + 1;
        for (int round = 0; round < PAGES_PER_FREE_PAGE && data.owner.pagesInUse() >= pagesBefore; round++) {
            if (evict(partition, round == 0 ? firstPageId : NO_PAGE, 2 * rowsPerPage, share) == 0) {
                break;
            }
            if (data.owner.pagesInUse() >= pagesBefore) {
                evacuator.emptyWorstPages(data.heap, data.index.newCompactor(), 1);
            }
        }
        return data.owner.pagesInUse() < pagesBefore;
    }
}
