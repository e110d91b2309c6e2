package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.Probes;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowPrefetcher;

/**
 * Runs ahead of a batch's writes, across its partitions. It finds the leaves and fetches the rows that they will need,
 * with the cache misses overlapped, and guesses which keys are new, so that their rows can be created together. The
 * guesses only affect speed.
 */
final class Lookahead {
    private final Probes probes = new Probes();
    private final RowPrefetcher prefetcher = new RowPrefetcher();

    /** Looks at the rows from {@code from} on, which is in the given share, and returns where it stopped. */
    int advance(RowList rows, Shares shares, int share, int from) {
        // A few lanes are enough to see that keys are clustered, or still are.
        boolean mayBeClustered =
                (from == 0 || probes.isClustered()) && shares.to(share) - from >= Probes.CLUSTERED_KEYS_PER_LEAF;
        int end = Math.min(rows.size(), from + (mayBeClustered ? Probes.CLUSTERED_KEYS_PER_LEAF : Probes.LANES));
        int current = share;
        probes.clear();
        for (int row = from; row < end; row++) {
            while (row >= shares.to(current)) {
                current++;
            }
            probes.add(shares.partition(current).holding().data().tree, rows, row);
        }
        probes.descend(rows);
        probes.prefetchForInserts();
        prefetcher.fetch(shares.partition(share).table().pool(), probes.links(), 0, probes.lanes());
        return Math.min(from + probes.rowsCovered(), shares.to(current));
    }

    Probes probes() {
        return probes;
    }

    /** Rows past the lanes are clustered with them, and are taken to be like the last. */
    boolean looksAbsent(int row) {
        return probes.link(Math.min(probes.laneOf(row), probes.lanes() - 1)) == Link.NONE;
    }
}
