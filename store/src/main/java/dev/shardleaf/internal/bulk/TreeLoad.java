package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/**
 * A load into a tree. It stages {@link Records}, sorts them a chunk at a time into runs, and merges those. They go into
 * the tree as sorted batches: a leaf at a time, and past its last key in full leaves from the bottom up.
 */
final class TreeLoad extends PartitionLoad {
    /** The most bytes that are sorted at once. Small pages, which small stores have, lower both limits. */
    private static final int CHUNK_BYTES = 2 << 20;

    /** The most runs that are merged at once, each with a page on the heap. */
    private static final int MAX_RUNS = 128;

    private final RecordQueue unsorted = new RecordQueue(stagePages);
    private final ArrayDeque<RecordQueue> runs = new ArrayDeque<>();
    private final RecordQueue added = new RecordQueue(stagePages);
    private final RecordQueue replacing = new RecordQueue(stagePages);
    private final int chunkBytes;
    private final int maxRuns;

    TreeLoad(LocalPartition partition, Repeats repeats) {
        super(partition, repeats);
        int pageBytes = partition.table().pageBytes();
        chunkBytes = Math.min(CHUNK_BYTES, pageBytes * pageBytes / 4);
        maxRuns = Math.min(MAX_RUNS, pageBytes / 32);
    }

    @Override
    void stage(InputBatch batch, int from, int to) {
        for (int i = from; i < to; i++) {
            Records.add(batch.records, batch.grouped, i, batch.links[i], batch.ordinal(i));
        }
        synchronized (this) {
            unsorted.drain(batch.records);
        }
    }

    @Override
    synchronized long stagedRows() {
        return unsorted.size();
    }

    @Override
    synchronized long stagedPages() {
        return unsorted.pages().count();
    }

    @Override
    boolean presort(CommitScratch scratch) {
        if (!takeChunk(scratch.chunk)) {
            return false;
        }
        scratch.rowSorter.sort(scratch.chunk, null, KeyOrder.BYTES, scratch.sorted);
        var run = new RecordQueue(stagePages);
        for (int record = 0; record < scratch.sorted.size(); record++) {
            run.append(scratch.slice, scratch.sorted, record);
        }
        run.drain(scratch.slice);
        synchronized (this) {
            runs.add(run);
        }
        return true;
    }

    @Override
    void settle(CommitScratch scratch) {
        RunMerger merger = merge(scratch);
        RowBuffer winners = scratch.chunk;
        for (winners.clear(); merger.hasRecord(); merger.advance()) {
            RowList records = merger.records();
            int last = winners.size() - 1;
            if (last >= 0 && winners.compareKeys(last, records, merger.record()) == 0) {
                long link = Records.link(records, merger.record());
                long ordinal = Records.tag(records, merger.record());
                if (repeats.beats(heap, link, ordinal, Records.link(winners, last), Records.tag(winners, last))) {
                    Records.set(winners, last, link, ordinal);
                }
            } else {
                if (winners.bytes() >= CommitScratch.SLICE_BYTES) {
                    file(winners, scratch);
                }
                winners.add(records, merger.record());
            }
        }
        file(winners, scratch);
        changes = added.size() + replacing.size();
    }

    @Override
    void forEachAdded(CommitScratch scratch, RowAction action) {
        forEachRecord(added, scratch.slice, action);
    }

    @Override
    void forEachReplacing(CommitScratch scratch, RowAction action) {
        forEachRecord(replacing, scratch.slice, action);
    }

    @Override
    void index(CommitScratch scratch) {
        relink(scratch, true);
    }

    @Override
    void unindex(CommitScratch scratch) {
        relink(scratch, false);
        forEachRow(scratch, (previous, link) -> data().heap.remove(link));
    }

    private synchronized boolean takeChunk(RowBuffer chunk) {
        chunk.clear();
        boolean more = true;
        while (more && chunk.bytes() + unsorted.capacity <= chunkBytes) {
            more = unsorted.takePage(chunk);
        }
        return chunk.size() > 0;
    }

    private RunMerger merge(CommitScratch scratch) {
        while (runs.size() > maxRuns) {
            var longer = new RecordQueue(stagePages);
            RunMerger merger = takeRuns(Math.min(maxRuns, runs.size() - maxRuns + 1));
            for (; merger.hasRecord(); merger.advance()) {
                longer.append(scratch.slice, merger.records(), merger.record());
            }
            longer.drain(scratch.slice);
            runs.add(longer);
        }
        return takeRuns(runs.size());
    }

    private RunMerger takeRuns(int count) {
        return new RunMerger(Stream.generate(runs::remove).limit(count).toList());
    }

    /**
     * Queues each key's winning record as added or replacing, and sets its tag to the link of the row that it replaces.
     */
    private void file(RowBuffer winners, CommitScratch scratch) {
        Index tree = data().index;
        IndexAccess access = scratch.indexes.of(tree);
        for (int i = 0; i < winners.size(); i++) {
            long link = Records.link(winners, i);
            long stored = access.find(tree, winners.array(), winners.keyOffset(i), winners.keyLength(i), null);
            if (enters(link, Records.tag(winners, i), stored)) {
                Records.add(stored == Link.NONE ? scratch.slice : scratch.otherSlice, winners, i, link, stored);
            }
        }
        added.drain(scratch.slice);
        replacing.drain(scratch.otherSlice);
        winners.clear();
    }

    /** No row is freed here, but only when every partition has its entries, or has had them taken back. */
    private void relink(CommitScratch scratch, boolean toLoadedRows) {
        Index tree = data().index;
        IndexAccess access = scratch.indexes.of(tree);
        RowBuffer records = scratch.slice;
        for (RecordQueue queue : List.of(added, replacing)) {
            queue.forEachSlice(records, () -> {
                for (int record = 0; record < records.size(); record++) {
                    scratch.sliceLinks[record] =
                            toLoadedRows ? Records.link(records, record) : Records.tag(records, record);
                }
                access.putAll(tree, records, 0, records.size(), scratch.sliceLinks, scratch.sliceLinks);
            });
        }
    }

    private static void forEachRecord(RecordQueue queue, RowBuffer records, RowAction action) {
        queue.forEachSlice(records, () -> {
            for (int record = 0; record < records.size(); record++) {
                action.accept(Records.tag(records, record), Records.link(records, record));
            }
        });
    }
}
