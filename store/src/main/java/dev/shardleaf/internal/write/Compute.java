package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.Arrays;
import java.util.BitSet;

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

    // What the keys of a share are to become, for the journal, and for a second try that must not ask the rule again.
    private final RowBuffer results = RowBuffer.forBatch();
    private final BitSet hasResult = new BitSet();
    private int[] resultOfRow = {};
    private boolean keepsResults;

    // The write has reserved room for its own rows. A longer result takes more, before it changes its key.
    private Journal journal = Journal.NONE;
    private long journalBytes;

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
        journal = Journal.NONE;
        stored.clearAndShrink(KEPT_BYTES);
        latest.clearAndShrink(KEPT_BYTES);
        next.clearAndShrink(KEPT_BYTES);
        results.clearAndShrink(4 * KEPT_BYTES);
    }

    /** Returns the room in the journal that results have reserved since the last call, for the caller to give back. */
    long takeJournalBytes() {
        long bytes = journalBytes;
        journalBytes = 0;
        return bytes;
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return false;
    }

    @Override
    public long decide(int row, long current) {
        forgetTime(); // The closures before this one may have taken long.
        boolean expired = findsExpired(row, current);
        if (hasResult.get(row)) {
            return store(row, current, results, resultOfRow[row]);
        }
        stored.clear();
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
        if (keepsResults) {
            reserveJournal(row, result);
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
    void enter(LocalPartition target) {
        keepsResults = target.isJournaled() || target.evicts();
        journal = target.table().journal();
    }

    @Override
    void leave() {
        results.clear();
        hasResult.clear();
    }

    @Override
    int wantedBytes(int row) {
        return hasResult.get(row) ? results.rowBytes(resultOfRow[row]) : 0;
    }

    @Override
    RowList newRows() {
        return results;
    }

    @Override
    int newRow(int row) {
        return resultOfRow[row];
    }

    private void reserveJournal(int row, RowList result) {
        int moreBytes = result.size() == 0 ? 0 : result.rowBytes(0) - rows.rowBytes(row);
        if (moreBytes > 0) {
            journal.reserveAtOnce(moreBytes, false);
            journalBytes += moreBytes;
        }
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
        hasResult.set(row);
    }
}
