package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowHeap;

/** Picks one row for each key of a share, frees the others, and finds out which keys the partition has. It changes no partition. */
final class Settler {
    private final RowHeap heap;
    private final IndexMerge index;
    private final Repeats repeats;
    private final Scratch scratch;

    /** The best record so far of each key, in order. */
    private final RowBuffer winners;

    Settler(RowHeap heap, IndexMerge index, Repeats repeats, Scratch scratch) {
        this.heap = heap;
        this.index = index;
        this.repeats = repeats;
        this.scratch = scratch;
        this.winners = scratch.chunk;
    }

    void settle(RunMerger merger, Run added, Run replacing) {
        int firstAlike = 0; // Of the winners whose records have the same key as the last.
        for (winners.clear(); merger.hasRecord(); merger.advance()) {
            RowList records = merger.records();
            int record = merger.record();
            if (winners.size() > 0 && winners.compareKeys(firstAlike, records, record) == 0) {
                contest(firstAlike, records, record);
            } else {
                if (winners.bytes() >= Scratch.SLICE_BYTES) {
                    file(added, replacing);
                }
                firstAlike = winners.size();
                winners.add(records, record);
            }
        }
        file(added, replacing);
    }

    private void contest(int firstAlike, RowList records, int record) {
        long link = Records.link(records, record);
        long ordinal = Records.tag(records, record);
        for (int winner = firstAlike; winner < winners.size(); winner++) {
            long otherLink = Records.link(winners, winner);
            if (index.haveSameKey(link, otherLink)) {
                long otherOrdinal = Records.tag(winners, winner);
                boolean laterWins =
                        repeats.laterWins(Math.min(ordinal, otherOrdinal), Math.max(ordinal, otherOrdinal), heap, link);
                boolean wins = laterWins == (ordinal >= otherOrdinal);
                if (wins) {
                    Records.set(winners, winner, link, ordinal);
                }
                heap.remove(wins ? otherLink : link);
                return;
            }
        }
        winners.add(records, record);
    }

    /** Moves the winners to the runs, with their tags turned from ordinals to the links that they replace. */
    private void file(Run added, Run replacing) {
        boolean lookUp = !index.isEmpty();
        int kept = winners.size();
        for (int winner = 0; winner < winners.size(); winner++) {
            long link = Records.link(winners, winner);
            long stored = lookUp ? index.find(winners, winner, scratch) : Link.NONE;
            if (stored != Link.NONE) {
                kept--;
                if (!repeats.laterWins(Repeats.STORED, Records.tag(winners, winner), heap, link)) {
                    heap.remove(link);
                    link = Link.NONE;
                }
            }
            Records.set(winners, winner, link, stored);
        }
        if (kept == winners.size()) {
            added.drain(winners);
        } else {
            copy(added, false);
            copy(replacing, true);
            winners.clear();
        }
    }

    private void copy(Run run, boolean replacing) {
        for (int winner = 0; winner < winners.size(); winner++) {
            if (Records.link(winners, winner) != Link.NONE
                    && (Records.tag(winners, winner) != Link.NONE) == replacing) {
                scratch.slice.add(winners, winner);
            }
        }
        run.drain(scratch.slice);
    }
}
