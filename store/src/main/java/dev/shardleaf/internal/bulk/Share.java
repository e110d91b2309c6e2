package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.Damage;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.raw.LocalPartition;
import java.util.ArrayDeque;
import java.util.stream.Stream;

/** One partition's part of a load: its rows, and their records from the stage to the sorted runs. Thread-safe. */
final class Share {
    /** The most bytes of records that are sorted at once. Small pages, which small stores have, lower both limits. */
    private static final int CHUNK_BYTES = 3 << 20;

    /** The most runs that are merged at once, each with a page on the heap. */
    private static final int MAX_RUNS = 128;

    private final LocalPartition partition;
    private final PageOwner rowPages;
    private final PageOwner recordPages;
    private final RowHeap heap;
    private final Run stage;
    private final ArrayDeque<Run> runs = new ArrayDeque<>();
    private final int chunkBytes;
    private final int maxRuns;

    Share(LocalPartition partition) {
        PagePool pool = partition.table().pool();
        this.partition = partition;
        rowPages = new PageOwner(pool);
        recordPages = new PageOwner(pool);
        heap = new RowHeap(rowPages, partition.table().definition().options().fillFactor());
        stage = newRun();
        chunkBytes = Math.min(CHUNK_BYTES, pool.pageSize() * pool.pageSize() / 4);
        maxRuns = Math.min(MAX_RUNS, pool.pageSize() / 32);
    }

    LocalPartition partition() {
        return partition;
    }

    /** Holds the rows, until the partition adopts them. */
    RowHeap heap() {
        return heap;
    }

    Run newRun() {
        return new Run(recordPages);
    }

    synchronized void stage(RowBuffer records) {
        stage.drain(records);
    }

    synchronized long stagedRows() {
        return stage.size();
    }

    /** Sorts one chunk of the stage into a run, or returns false if none is left. Many threads may do so at once. */
    boolean sortChunk(Scratch scratch) {
        if (!takeChunk(scratch.chunk)) {
            return false;
        }
        scratch.sorter.sort(scratch.chunk, null, KeyOrder.BYTES, scratch.sorted);
        Run run = newRun();
        for (int record = 0; record < scratch.sorted.size(); record++) {
            append(run, scratch.slice, scratch.sorted, record);
        }
        run.drain(scratch.slice);
        synchronized (this) {
            runs.add(run);
        }
        return true;
    }

    /** Returns all records in order, once every chunk is sorted. */
    synchronized RunMerger merge(Scratch scratch) {
        while (runs.size() > maxRuns) {
            Run longer = newRun();
            RunMerger merger = takeRuns(Math.min(maxRuns, runs.size() - maxRuns + 1));
            for (; merger.hasRecord(); merger.advance()) {
                append(longer, scratch.slice, merger.records(), merger.record());
            }
            longer.drain(scratch.slice);
            runs.add(longer);
        }
        return takeRuns(runs.size());
    }

    /** Frees the records, and the rows unless they were adopted. */
    void release() {
        recordPages.releaseAll();
        rowPages.releaseAll();
    }

    /** Checks a share that is only being fed, and returns its number of pages. */
    synchronized long verify() {
        RowHeap.Census census = heap.verify();
        Damage.check(census.rows() == stage.size(), "loaded rows that have no record", census.rows() - stage.size());
        int stagePages = stage.pages().length;
        rowPages.verify(census.pages());
        recordPages.verify(stagePages);
        return census.pages() + stagePages;
    }

    private synchronized boolean takeChunk(RowBuffer chunk) {
        chunk.clear();
        boolean more = true;
        while (more && chunk.bytes() + stage.pageCapacity() <= chunkBytes) {
            more = stage.takePage(chunk);
        }
        return chunk.size() > 0;
    }

    private RunMerger takeRuns(int count) {
        return new RunMerger(Stream.generate(runs::remove).limit(count).toList());
    }

    private static void append(Run run, RowBuffer slice, RowList records, int record) {
        slice.add(records, record);
        if (slice.bytes() >= Scratch.SLICE_BYTES) {
            run.drain(slice);
        }
    }
}
