package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.Probes;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowPrefetcher;

/**
 * Runs ahead of a batch's writes, across its partitions. It fetches the leaves and rows that they will need, with the
 * cache misses overlapped, and guesses which keys are new, so that their rows can be created together. The guesses
 * only affect speed.
 */
final class Lookahead {
    /** Few enough that what was fetched is still in the cache when it is written. */
    private static final int WINDOW_ROWS = 64;

    private final Probes probes = new Probes();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private boolean[] looksAbsent = {};

    boolean[] looksAbsent() {
        return looksAbsent;
    }

    /** Looks at the rows from {@code from} on, which is in the given share, and returns where it stopped. */
    int advance(RowList rows, Shares shares, int share, int from) {
        if (looksAbsent.length < rows.size()) {
            looksAbsent = new boolean[Math.max(rows.size(), 2 * looksAbsent.length)];
        }
        int row = from;
        int current = share;
        while (row < Math.min(rows.size(), from + WINDOW_ROWS)) {
            probes.clear();
            for (int lane = 0; lane < Math.min(Probes.LANES, rows.size() - row); lane++) {
                while (row + lane >= shares.to(current)) {
                    current++;
                }
                probes.add(shares.partition(current).holding().data().tree, rows, row + lane);
            }
            probes.descend(rows);
            row = guess(row, Math.min(row + probes.rowsCovered(), shares.to(current)));
            prefetcher.fetch(shares.partition(share).table().pool(), probes.links(), 0, probes.lanes());
        }
        return row;
    }

    /** Rows past the lanes are clustered with them, and are taken to be like the last. */
    private int guess(int from, int to) {
        for (int row = from; row < to; row++) {
            looksAbsent[row] = probes.link(Math.min(row - from, probes.lanes() - 1)) == Link.NONE;
        }
        return to;
    }
}
