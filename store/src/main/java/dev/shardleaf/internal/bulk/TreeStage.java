package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/**
 * The stage of a tree. It keeps {@link Records}, sorts them a chunk at a time into runs, and merges those. They go into
 * the tree as sorted batches: a leaf at a time, and past its last key in full leaves from the bottom up.
 */
final class TreeStage implements IndexStage {
    /** The most bytes that are sorted at once. Small pages, which small stores have, lower both limits. */
    private static final int CHUNK_BYTES = 2 << 20;

    /** The most runs that are merged at once, each with a page on the heap. */
    private static final int MAX_RUNS = 128;

    private final PageOwner owner;
    private final RowHeap heap;
    private final int chunkBytes;
    private final int maxRuns;
    private final RecordQueue unsorted;
    private final ArrayDeque<RecordQueue> runs = new ArrayDeque<>();
    private final RecordQueue added;
    private final RecordQueue replacing;

    TreeStage(PageOwner owner, RowHeap heap) {
        int pageBytes = owner.pool().pageSize();
        this.owner = owner;
        this.heap = heap;
        chunkBytes = Math.min(CHUNK_BYTES, pageBytes * pageBytes / 4);
        maxRuns = Math.min(MAX_RUNS, pageBytes / 32);
        unsorted = new RecordQueue(owner);
        added = new RecordQueue(owner);
        replacing = new RecordQueue(owner);
    }

    @Override
    public void add(InputBatch batch, int from, int to) {
        for (int i = from; i < to; i++) {
            Records.add(batch.records, batch.grouped, i, batch.links[i], batch.ordinal(i));
        }
        synchronized (this) {
            unsorted.drain(batch.records);
        }
    }

    @Override
    public synchronized long size() {
        return unsorted.size();
    }

    @Override
    public synchronized long pageCount() {
        return unsorted.pages().count();
    }

    @Override
    public boolean presort(CommitScratch scratch) {
        if (!takeChunk(scratch.chunk)) {
            return false;
        }
        scratch.rowSorter.sort(scratch.chunk, null, KeyOrder.BYTES, scratch.sorted);
        var run = new RecordQueue(owner);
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
    public void settle(HeldPartition partition, Repeats repeats, CommitScratch scratch) {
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
                    file(winners, partition, repeats, scratch);
                }
                winners.add(records, merger.record());
            }
        }
        file(winners, partition, repeats, scratch);
    }

    @Override
    public long settledRows() {
        return added.size() + replacing.size();
    }

    @Override
    public void forEachAdded(CommitScratch scratch, RowAction action) {
        forEachRow(added, scratch.slice, action);
    }

    @Override
    public void forEachReplacing(CommitScratch scratch, RowAction action) {
        forEachRow(replacing, scratch.slice, action);
    }

    @Override
    public void apply(HeldPartition partition, CommitScratch scratch) {
        relink(partition.index(), scratch, true);
    }

    @Override
    public void undo(HeldPartition partition, CommitScratch scratch) {
        relink(partition.index(), scratch, false);
        RowAction free = (previous, link) -> partition.heap().remove(link);
        forEachAdded(scratch, free);
        forEachReplacing(scratch, free);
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
            var longer = new RecordQueue(owner);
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
    private void file(RowBuffer winners, HeldPartition partition, Repeats repeats, CommitScratch scratch) {
        Index tree = partition.index();
        IndexAccess access = scratch.indexes.of(tree);
        for (int i = 0; i < winners.size(); i++) {
            long link = Records.link(winners, i);
            long stored = access.find(tree, winners.array(), winners.keyOffset(i), winners.keyLength(i), null);
            if (stored == Link.NONE
                    || partition.hasExpired(stored)
                    || repeats.beatsStored(heap, link, Records.tag(winners, i))) {
                Records.add(stored == Link.NONE ? scratch.slice : scratch.otherSlice, winners, i, link, stored);
            }
        }
        added.drain(scratch.slice);
        replacing.drain(scratch.otherSlice);
        winners.clear();
    }

    /** No row is freed here, but only when every partition has its entries, or has had them taken back. */
    private void relink(Index tree, CommitScratch scratch, boolean toLoadedRows) {
        RowBuffer records = scratch.slice;
        for (RecordQueue queue : List.of(added, replacing)) {
            queue.forEachSlice(records, () -> {
                for (int record = 0; record < records.size(); record++) {
                    scratch.sliceLinks[record] =
                            toLoadedRows ? Records.link(records, record) : Records.tag(records, record);
                }
                scratch.indexes
                        .of(tree)
                        .putAll(tree, records, 0, records.size(), scratch.sliceLinks, scratch.sliceLinks);
            });
        }
    }

    private static void forEachRow(RecordQueue queue, RowBuffer records, RowAction action) {
        queue.forEachSlice(records, () -> {
            for (int record = 0; record < records.size(); record++) {
                action.accept(Records.tag(records, record), Records.link(records, record));
            }
        });
    }
}
