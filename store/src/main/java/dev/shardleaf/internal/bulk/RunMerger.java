package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.Tournament;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Merges sorted runs of records, and frees their pages as it goes. */
final class RunMerger {
    private final List<RecordQueue> runs;

    // For each run: the page that was taken from it last, and the current record there.
    private final RowBuffer[] pages;
    private final int[] records;

    private final Tournament tournament;

    private RunMerger(List<RecordQueue> runs) {
        this.runs = runs;
        pages = runs.stream().map(run -> new RowBuffer()).toArray(RowBuffer[]::new);
        records = new int[runs.size()];
        tournament = new Tournament(runs.size(), (a, b) -> pages[a].compareKeys(records[a], pages[b], records[b]));
    }

    /** Hands over each record in order, as a position in a list that is valid only during that call. */
    static void merge(List<RecordQueue> runs, ObjIntConsumer<RowList> sink) {
        if (!runs.isEmpty()) {
            new RunMerger(runs).drainTo(sink);
        }
    }

    private void drainTo(ObjIntConsumer<RowList> sink) {
        for (int run = 0; run < runs.size(); run++) {
            advance(run);
        }
        for (int run = tournament.start(); run != Tournament.NONE; run = tournament.replay(run)) {
            sink.accept(pages[run], records[run]);
            advance(run);
        }
    }

    private void advance(int run) {
        if (++records[run] >= pages[run].size()) {
            pages[run].clear();
            records[run] = 0;
            if (!runs.get(run).takePage(pages[run])) {
                tournament.retire(run);
                return;
            }
        }
        tournament.enter(run, KeyOrder.BYTES.firstWord(pages[run], records[run]));
    }
}
