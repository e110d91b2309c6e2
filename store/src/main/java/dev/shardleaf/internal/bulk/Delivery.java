package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.internal.raw.HeldPartition;
import dev.shardleaf.internal.raw.LoadJournal;

/** One share on its way into its partition, which is held. The methods are the steps, each on any one thread. */
final class Delivery {
    private final Share share;
    private final HeldPartition partition;
    private final IndexMerge index;

    /** The settled records of keys that the partition lacks, and of those that it has, each in the index's order. */
    private final Run added;

    private final Run replacing;
    private boolean adopted;

    Delivery(Share share, HeldPartition partition) {
        this.share = share;
        this.partition = partition;
        this.added = share.newRun();
        this.replacing = share.newRun();
        this.index = IndexMerge.of(partition, share.heap(), added, replacing);
    }

    long changes() {
        return added.size() + replacing.size();
    }

    void settle(Repeats repeats, Scratch scratch) {
        new Settler(share.heap(), index, repeats, scratch).settle(share.merge(scratch), added, replacing);
    }

    void prepare() {
        index.prepare();
    }

    void record(LoadJournal journal, Scratch scratch) {
        if (changes() > 0) {
            journal.write(partition.partition(), partition.partition().position() + changes(), out -> {
                added.forEachSlice(scratch.slice, records -> copyRows(records, scratch, out));
                replacing.forEachSlice(scratch.slice, records -> copyRows(records, scratch, out));
            });
        }
    }

    void apply(Scratch scratch) {
        partition.heap().adopt(share.heap()); // First, because a reader checks whose page a link leads to.
        adopted = true;
        index.apply(scratch);
    }

    void undo(Scratch scratch) {
        index.undo(scratch);
        if (adopted) {
            forEachRow(added, scratch, (previous, link) -> partition.heap().remove(link));
            forEachRow(replacing, scratch, (previous, link) -> partition.heap().remove(link));
        }
    }

    void announce(Scratch scratch) {
        partition.countChanges(changes());
        if (partition.isWatched()) {
            forEachRow(added, scratch, partition::report);
            forEachRow(replacing, scratch, partition::report);
        }
        forEachRow(replacing, scratch, (previous, link) -> partition.heap().remove(previous));
    }

    /** The rows lie in the order of their arrival, so their cache misses are overlapped. */
    private void copyRows(RowList records, Scratch scratch, LoadJournal.Rows out) {
        RowReader reader = share.heap().reader();
        for (int from = 0; from < records.size(); from += scratch.links.length) {
            int count = Math.min(scratch.links.length, records.size() - from);
            for (int i = 0; i < count; i++) {
                scratch.links[i] = Records.link(records, from + i);
            }
            scratch.prefetcher.fetch(reader.pool(), scratch.links, 0, count);
            for (int i = 0; i < count; i++) {
                scratch.row.clear();
                reader.read(scratch.links[i], scratch.row);
                out.add(scratch.row, 0, 1);
            }
        }
    }

    private interface RowAction {
        void accept(long previousLink, long link);
    }

    private static void forEachRow(Run run, Scratch scratch, RowAction action) {
        run.forEachSlice(scratch.slice, records -> {
            for (int record = 0; record < records.size(); record++) {
                action.accept(Records.tag(records, record), Records.link(records, record));
            }
        });
    }
}
