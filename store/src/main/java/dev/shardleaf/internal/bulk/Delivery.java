package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.bulk.IndexStage.RowAction;
import dev.shardleaf.internal.journal.LoadJournal;
import java.util.function.Consumer;

/**
 * Moves one partition's loaded rows into that partition, which the commit holds exclusively. The steps are {@link
 * #settle}, {@link #record}, {@link #apply}, and then {@link #announce} or {@link #undo}. Each runs on one thread, not
 * always the same.
 */
final class Delivery {
    private final PartitionLoad share;
    private final IndexStage stage;
    private final HeldPartition partition;
    private boolean adopted;

    Delivery(PartitionLoad share, HeldPartition partition) {
        this.share = share;
        this.stage = share.stage();
        this.partition = partition;
    }

    long changes() {
        return stage.settledRows();
    }

    void settle(Repeats repeats, CommitScratch scratch) {
        stage.settle(partition, repeats, scratch);
    }

    void record(LoadJournal journal, CommitScratch scratch) {
        if (changes() > 0) {
            journal.write(share.partition(), share.partition().position() + changes(), out -> {
                var copier = new RowCopier(share.heap(), out, scratch);
                forEachRow(scratch, copier);
                copier.finish();
            });
        }
    }

    void apply(CommitScratch scratch) {
        partition
                .heap()
                .adopt(share.heap()); // Before indexing: a reader checks that a link leads to a page of the partition.
        adopted = true;
        if (partition.isSeen()) {
            forEachRow(scratch, partition::beforeChange);
        }
        stage.apply(partition, scratch);
    }

    void undo(CommitScratch scratch) {
        if (adopted) {
            stage.undo(partition, scratch);
        }
    }

    void announce(CommitScratch scratch) {
        share.partition().countChanges(changes());
        if (partition.isWatched()) {
            forEachRow(scratch, partition::report);
        }
        stage.forEachReplacing(scratch, (previous, link) -> partition.free(previous));
    }

    private void forEachRow(CommitScratch scratch, RowAction action) {
        stage.forEachAdded(scratch, action);
        stage.forEachReplacing(scratch, action);
    }

    /** Copies rows to the journal, before the partition has adopted their pages. */
    private static final class RowCopier implements RowAction {
        private final RowHeap heap;
        private final Consumer<RowBuffer> drain;
        private final CommitScratch scratch;
        private int count;

        RowCopier(RowHeap heap, LoadJournal.Rows out, CommitScratch scratch) {
            this.heap = heap;
            this.scratch = scratch;
            this.drain = rows -> {
                out.add(rows, 0, rows.size());
                rows.clear();
            };
            scratch.row.clear();
        }

        @Override
        public void accept(long previousLink, long link) {
            scratch.links[count++] = link;
            if (count == scratch.links.length) {
                gather();
            }
        }

        void finish() {
            gather();
            drain.accept(scratch.row);
        }

        private void gather() {
            scratch.gatherer.gather(heap, scratch.links, count, scratch.row, CommitScratch.SLICE_BYTES, drain);
            count = 0;
        }
    }
}
