package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.Probes;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowReader;

/**
 * Runs ahead of a batch's writes, across its partitions. It fetches the leaves and rows that they will need, with the
 * cache misses overlapped, and guesses which keys are new, so that their rows can be created together. The guesses
 * only affect speed.
 */
final class Lookahead {
    /** Few enough that what was fetched is still in the cache when it is written. */
    private static final int WINDOW_ROWS = 256;

    private final Probes probes = new Probes();
    private final RowReader[] readers = new RowReader[Probes.LANES];
    private boolean[] looksAbsent = {};

    @SuppressWarnings("UnusedVariable") // Keeps the JIT from dropping reads that only warm the cache.
    private int touched;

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
                PartitionData data = shares.partition(current).holding().data();
                readers[lane] = data.reader;
                probes.add(data.tree, rows, row + lane);
            }
            probes.descend(rows);
            row = guess(row, Math.min(row + probes.rowsCovered(), shares.to(current)));
            touchRows();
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

    private void touchRows() {
        int sum = 0;
        for (int lane = 0; lane < probes.lanes(); lane++) {
            sum += probes.link(lane) > 0 ? readers[lane].touchSlot(probes.link(lane)) : 0;
        }
        for (int lane = 0; lane < probes.lanes(); lane++) {
            sum += probes.link(lane) > 0 ? readers[lane].touchRow(probes.link(lane)) : 0;
        }
        touched = sum;
    }
}
