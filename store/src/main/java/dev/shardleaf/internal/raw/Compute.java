package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.core.internal.SortedRows;
import java.util.Arrays;

/** Changes keys by a {@link RowRule}, which a repeated key goes through once for each repeat. */
final class Compute extends EntryWrite {
    private static final int KEPT_BYTES = 64 << 10;
    private static final RowRule KEEP = (position, current, next) -> {};

    private final SortedRows sorted;
    private final RowBuffer stored = new RowBuffer();
    private final RowBuffer latest = new RowBuffer();
    private final RowBuffer next = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(next);
    private RowRule rule = KEEP;

    // What the keys of a journaled share became.
    private final RowBuffer results = new RowBuffer();
    private int[] resultOfRow = {};

    Compute(IndexScratch indexes, SortedRows sorted) {
        super(indexes);
        this.sorted = sorted;
    }

    Compute by(RowRule newRule) {
        this.rule = newRule;
        return this;
    }

    /** Lets go of the rule and of large rows. */
    void clear() {
        rule = KEEP;
        stored.clearAndShrink(KEPT_BYTES);
        latest.clearAndShrink(KEPT_BYTES);
        next.clearAndShrink(KEPT_BYTES);
        results.clearAndShrink(4 * KEPT_BYTES);
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return false;
    }

    @Override
    public long decide(int row, long current) {
        stored.clear();
        forgetTime(); // The closures before this one may have taken long.
        boolean expired = findsExpired(row, current);
        if (!expired) {
            readCurrent(current, stored);
        }
        RowList result = stored;
        for (int repeat = 0; repeat < sorted.repeats(row); repeat++) {
            next.clear();
            rule.apply(sorted.position(row, repeat), result, encoder);
            if (next.size() > 0) {
                latest.clear();
                if (!next.isRemoval(0)) {
                    latest.add(next, 0);
                }
                result = latest;
            }
        }
        boolean same = result.size() == 0 ? stored.size() == 0 : stored.size() > 0 && result.sameRow(0, stored, 0);
        if (same && !expired) {
            return current;
        }
        if (isJournaled()) {
            keep(row, result);
        }
        if (result.size() == 0) {
            next.clear();
            next.addRemoval(rows, row);
            result = next;
        }
        return store(row, current, result, 0);
    }

    @Override
    void record(LocalPartition target, int from, int to, long position) {
        super.record(target, from, to, position);
        results.clear();
    }

    @Override
    RowList newRows() {
        return results;
    }

    @Override
    int newRow(int row) {
        return resultOfRow[row];
    }

    private void keep(int row, RowList result) {
        if (resultOfRow.length <= row) {
            resultOfRow = Arrays.copyOf(resultOfRow, rows.size());
        }
        resultOfRow[row] = results.size();
        if (result.size() == 0) {
            results.addRemoval(rows, row);
        } else {
            results.add(result, 0);
        }
    }
}
