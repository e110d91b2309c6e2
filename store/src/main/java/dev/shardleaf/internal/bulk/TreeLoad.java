package dev.shardleaf.internal.bulk;

import static dev.shardleaf.internal.bulk.RecordQueue.addRecord;
import static dev.shardleaf.internal.bulk.RecordQueue.linkOf;
import static dev.shardleaf.internal.bulk.RecordQueue.tagOf;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.ArrayDeque;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/**
 * A load into a tree. It stages a record for each row, sorts them a chunk at a time into runs, and merges those. They go into
 * the tree as sorted batches: a leaf at a time, and past its last key in full leaves from the bottom up.
 */
final class TreeLoad extends PartitionLoad {
    /** The most bytes that are sorted at once. Small pages, which small stores have, lower both limits. */
    private static final int CHUNK_BYTES = 2 << 20;

    /** The most runs that are merged at once, each with a page on the heap. */
    private static final int MAX_RUNS = 128;

    private final RecordQueue unsorted = new RecordQueue(stagePages);
    private final ArrayDeque<RecordQueue> runs = new ArrayDeque<>();
    private final RecordQueue settled = new RecordQueue(stagePages);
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
            addRecord(batch.records, batch.grouped, i, batch.links[i], batch.ordinal(i));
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
        while (runs.size() > maxRuns) {
            var longer = new RecordQueue(stagePages);
            int count = Math.min(maxRuns, runs.size() - maxRuns + 1);
            mergeRuns(count, (records, record) -> longer.append(scratch.slice, records, record));
            longer.drain(scratch.slice);
            runs.add(longer);
        }
        scratch.chunk.clear();
        mergeRuns(runs.size(), (records, record) -> contest(records, record, scratch));
        fileWinners(scratch);
        changes = settled.size();
    }

    @Override
    void forEachRow(CommitScratch scratch, RowAction action) {
        RowBuffer records = scratch.slice;
        settled.forEachSlice(records, () -> {
            for (int record = 0; record < records.size(); record++) {
                action.accept(tagOf(records, record), linkOf(records, record));
            }
        });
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

    private void mergeRuns(int count, ObjIntConsumer<RowList> sink) {
        RunMerger.merge(Stream.generate(runs::remove).limit(count).toList(), sink);
    }

    /** Adds the next record in order to the chunk of winners, unless the last one there has its key and beats it. */
    private void contest(RowList records, int record, CommitScratch scratch) {
        RowBuffer winners = scratch.chunk;
        int last = winners.size() - 1;
        if (last >= 0 && winners.compareKeys(last, records, record) == 0) {
            long link = linkOf(records, record);
            if (!beats(link, tagOf(records, record), linkOf(winners, last), tagOf(winners, last))) {
                return;
            }
            winners.truncate(last);
        } else if (winners.bytes() >= CommitScratch.SLICE_BYTES) {
            fileWinners(scratch);
        }
        winners.add(records, record);
    }

    /** Queues the winners that enter the partition, each with the link of the row that it replaces as its tag. */
    private void fileWinners(CommitScratch scratch) {
        RowBuffer winners = scratch.chunk;
        Index tree = data().index;
        IndexAccess access = scratch.indexes.of(tree);
        for (int i = 0; i < winners.size(); i++) {
            long link = linkOf(winners, i);
            long stored = access.find(tree, winners.array(), winners.keyOffset(i), winners.keyLength(i), null);
            if (stored == Link.NONE || replaces(link, tagOf(winners, i), stored)) {
                addRecord(scratch.slice, winners, i, link, stored);
            }
        }
        settled.drain(scratch.slice);
        winners.clear();
    }

    /** No row is freed here, but only when every partition has its entries, or has had them taken back. */
    private void relink(CommitScratch scratch, boolean toLoadedRows) {
        Index tree = data().index;
        RowBuffer records = scratch.slice;
        settled.forEachSlice(records, () -> {
            long[] links = scratch.links(records.size());
            for (int record = 0; record < records.size(); record++) {
                links[record] = toLoadedRows ? linkOf(records, record) : tagOf(records, record);
            }
            scratch.indexes.of(tree).putAll(tree, records, 0, records.size(), links, links);
        });
    }
}
