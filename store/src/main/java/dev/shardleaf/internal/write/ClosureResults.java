package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.BitSet;

/**
 * Runs a batch's closure on each key, once for each time that the batch has the key, and keeps the results that are still needed: by the
 * journal, by a listener, or for a second try that must not run the closure again. Reusable, for one thread at a time.
 */
final class ClosureResults {
    private static final int KEPT_BYTES = 64 << 10;
    private static final RowRule KEEP = (position, current, next) -> {};

    /** The kept results, and what keys were between their repeats. A removal stands for no row. */
    private final RowBuffer results = RowBuffer.forBatch();

    private final BitSet kept = new BitSet();
    private final RowBuffer stored = new RowBuffer();
    private final RowBuffer latest = new RowBuffer();
    private final RowBuffer next = new RowBuffer();
    private final RowEncoder encoder = new RowEncoder(next);

    // Positions in the results, by key.
    private int[] stepsFrom = {};
    private int[] stepsTo = {};
    private int[] resultOf = {};

    private RowRule rule = KEEP;

    void begin(RowRule newRule, int keys) {
        rule = newRule;
        if (resultOf.length < keys) {
            stepsFrom = new int[keys];
            stepsTo = new int[keys];
            resultOf = new int[keys];
        }
    }

    /**
     * Runs the closure for a key, and returns whether the outcome differs from the row that it has. The outcome is then the first row
     * of {@link #outcome}.
     *
     * @param current the link of the key's row, or none if it is absent or has expired
     * @param keepsSteps whether to keep what the key was between two repeats
     */
    boolean run(SortedBatch batch, int row, RowReader rows, long current, boolean keepsSteps) {
        stored.clear();
        rows.read(current, stored);
        stepsFrom[row] = results.size();
        RowBuffer state = stored;
        for (int repeat = 0; repeat < batch.order().repeats(row); repeat++) {
            next.clear();
            rule.apply(batch.order().position(row, repeat), state, encoder);
            if (next.size() > 0 && !isSame(next, state)) {
                if (keepsSteps && state == latest) {
                    addState(batch.rows(), row, results);
                }
                latest.clear();
                if (!next.isRemoval(0)) {
                    latest.add(next, 0);
                }
                state = latest;
            }
        }
        stepsTo[row] = results.size();
        if (state == stored || latest.size() == 0) {
            latest.clear();
            latest.addRemoval(batch.rows(), row);
        }
        return state == latest && !isSame(latest, stored);
    }

    RowList outcome() {
        return latest;
    }

    /** Keeps the {@link #outcome} as a key's result. */
    void keepOutcome(int row) {
        resultOf[row] = results.size();
        results.add(latest, 0);
        kept.set(row);
    }

    /** Keeps a key's result that was stored in a row, and then found no entry. */
    void keepStored(RowList keys, int row, RowReader rows, long link) {
        resultOf[row] = results.size();
        if (!rows.read(link, results)) {
            results.addRemoval(keys, row);
        }
        kept.set(row);
    }

    boolean isKept(int row) {
        return kept.get(row);
    }

    /** Holds the kept results. */
    RowList rows() {
        return results;
    }

    /** Returns where in {@link #rows} a key's result is. */
    int resultOf(int row) {
        return resultOf[row];
    }

    /** Appends what a key was between its repeats. */
    void addSteps(int row, RowBuffer out) {
        for (int step = stepsFrom[row]; step < stepsTo[row]; step++) {
            out.add(results, step);
        }
    }

    void forgetResults() {
        results.clear();
        kept.clear();
    }

    /** Lets go of the closure and of large rows. */
    void end() {
        rule = KEEP;
        stored.clearAndShrink(KEPT_BYTES);
        latest.clearAndShrink(KEPT_BYTES);
        next.clearAndShrink(KEPT_BYTES);
        results.clearAndShrink(4 * KEPT_BYTES);
    }

    private void addState(RowList keys, int row, RowBuffer out) {
        if (latest.size() == 0) {
            out.addRemoval(keys, row);
        } else {
            out.add(latest, 0);
        }
    }

    /** Compares a put or a removal with a list that holds a key's row, or is empty. */
    private static boolean isSame(RowList change, RowList state) {
        return change.isRemoval(0) ? state.size() == 0 : state.size() > 0 && change.sameRow(0, state, 0);
    }
}
