package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowPrefetcher;

/**
 * Runs ahead of a batch's writes, across its partitions. It finds the index pages and fetches the rows that they will need,
 * with the cache misses overlapped, and guesses which keys are new, so that their rows can be created together. The
 * guesses only affect speed and where rows lie.
 */
final class Lookahead {
    private final IndexScratch indexes;
    private final RowPrefetcher prefetcher = new RowPrefetcher();

    @SuppressWarnings("NullAway.Init") // Set by each advance.
    private IndexProbes probes;

    private boolean lastLookedAbsent;

    Lookahead(IndexScratch indexes) {
        this.indexes = indexes;
    }

    /** Looks at the rows from {@code from} on, which is in the given share, and returns where it stopped. */
    int advance(RowList rows, Shares shares, int share, int from) {
        probes = indexes.of(shares.partition(share).holding().data().index).probes();
        int end = Math.min(rows.size(), from + probes.lanesWanted(from == 0, shares.to(share) - from));
        int current = share;
        probes.clear();
        for (int row = from; row < end; row++) {
            while (row >= shares.to(current)) {
                current++;
            }
            probes.add(shares.partition(current).holding().data().index, rows, row);
        }
        probes.run(rows);
        probes.prefetchForInserts();
        prefetcher.fetch(shares.partition(share).table().pool(), probes.links(), 0, probes.lanes());
        return Math.min(from + probes.rowsCovered(), shares.to(current));
    }

    /**
     * Rows are asked about in order. Those past the lanes are clustered with them, and are taken to be like the last, and a
     * lane that met a writer is taken to be like the one before.
     */
    boolean looksAbsent(int row) {
        long link = probes.link(Math.min(probes.laneOf(row), probes.lanes() - 1));
        lastLookedAbsent = link == IndexProbes.UNKNOWN ? row == 0 || lastLookedAbsent : link == Link.NONE;
        return lastLookedAbsent;
    }
}
