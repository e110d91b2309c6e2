package dev.shardleaf.internal.versions;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.freelist.internal.RowWriter;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Stores batches of versions in layers. Reusable, for one thread at a time, which holds the history's lock. */
final class LayerWriter implements EntryUpdater {
    static final ScratchPool<LayerWriter> POOL = new ScratchPool<>(LayerWriter::new);

    private static final int KEPT_BYTES = 256 << 10;
    private static final int KEPT_ROWS = 16 << 10;
    private static final int FOLD_ROWS = 512;

    private final IndexScratch indexes = new IndexScratch();
    private SortedRows sorted = new SortedRows();
    private final RowWriter rowWriter = new RowWriter();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final VersionEncoder encoder = new VersionEncoder();
    private final IndexReader reader = new IndexReader();
    private final RowBuffer slice = new RowBuffer();
    private final BitSet stored = new BitSet();
    private final RowBuffer older = new RowBuffer();
    private final RowBuffer joined = new RowBuffer();

    /** For each key of the batch, the row that was created for it and is not yet the index's. */
    private long[] links = {};

    @SuppressWarnings("NullAway.Init") // Set for the length of a batch.
    private Layer layer;

    /** Stores a layer's queue, and returns false if it ran out of pages. What was not stored stays queued. */
    boolean storeQueue(Layer target, int keptBytes) {
        if (store(target, target.queue.rows())) {
            target.queue.clearAndShrink(keptBytes);
            return true;
        }
        target.queue.removeIf(stored::get);
        return false;
    }

    /**
     * Moves the versions at a cursor from a layer to the one below it, and returns false if it ran out of pages. Neither
     * may have a queue.
     */
    boolean moveSlice(Layer newer, IndexCursor cursor, Layer below) {
        slice.clear();
        reader.scan(newer.index, newer.reader, cursor, IndexReader.Wanted.ROWS, slice, FOLD_ROWS, KEPT_BYTES / 2);
        boolean complete = store(below, slice);
        if (complete && slice.size() == newer.index.size()) {
            newer.freePages();
            newer.isMoved = true;
        } else {
            slice.removeIf(row -> !stored.get(row));
            indexes.of(newer.index).update(newer.index, slice, 0, slice.size(), new Remover(newer.heap), false);
        }
        slice.clearAndShrink(KEPT_BYTES);
        return complete;
    }

    /** Returns false if it ran out of pages. Of a repeated key, only the last version is stored. */
    private boolean store(Layer target, RowList batch) {
        layer = target;
        stored.clear();
        sorted.sort(batch, null, target.index.order());
        if (links.length < batch.size()) {
            links = new long[batch.size() + batch.size() / 4];
        }
        Arrays.fill(links, 0, batch.size(), Link.NONE);
        rowWriter.begin(target.heap, false);
        try {
            indexes.of(target.index)
                    .invokeAll(
                            target.index,
                            sorted.distinct(),
                            0,
                            sorted.distinct().size(),
                            this);
            return true;
        } catch (OutOfPagesException e) {
            return false;
        } finally {
            rowWriter.end();
            for (int row = 0; row < sorted.distinct().size(); row++) {
                if (links[row] != Link.NONE) {
                    target.heap.remove(links[row]);
                }
            }
            sorted.clear();
            if (links.length > KEPT_ROWS) {
                sorted = new SortedRows();
                links = new long[0];
            }
            joined.clearAndShrink(KEPT_BYTES);
            older.clearAndShrink(KEPT_BYTES);
        }
    }

    /** Creates the rows together, up to the first key that seems to have one. */
    @Override
    public void prepare(int from, int to, @Nullable IndexProbes found) {
        int end = from;
        while (found != null && end < to && found.looksAbsent(end)) {
            end++;
        }
        try {
            if (end > from) {
                rowWriter.insertDataRows(sorted.distinct(), from, end, links, 0);
            }
        } catch (OutOfPagesException e) {
            // Some may still fit, one by one.
        }
    }

    @Override
    public void preview(long[] current, int from, int to) {
        if (layer.hasPatches) {
            prefetcher.fetch(layer.owner.pool(), current, from, to);
        }
    }

    @Override
    public long decide(int row, long current) {
        if (current == Link.NONE) {
            layer.hasPatches |= Version.isPatch(sorted.distinct(), row);
            if (links[row] == Link.NONE) {
                rowWriter.insertDataRows(sorted.distinct(), row, row + 1, links, 0);
            }
            long link = links[row];
            links[row] = Link.NONE;
            return link;
        }
        older.clear();
        if (!layer.hasPatches || !layer.reader.read(current, older) || !Version.isPatch(older, 0)) {
            return current;
        }
        joined.clear();
        encoder.addBoth(older, 0, sorted.distinct(), row, joined);
        return layer.heap.update(current, joined, 0) ? current : layer.heap.insertDataRow(joined, 0);
    }

    @Override
    public void settle(int row, long previous, long decided, boolean applied) {
        for (int repeat = 0; applied && repeat < sorted.repeats(row); repeat++) {
            stored.set(sorted.position(row, repeat));
        }
        long unreachable = applied ? previous : decided;
        if (previous != decided && unreachable != Link.NONE) {
            layer.heap.remove(unreachable);
        }
    }

    private record Remover(RowHeap heap) implements EntryUpdater {
        @Override
        public long decide(int row, long current) {
            return Link.NONE;
        }

        @Override
        public void settle(int row, long previous, long decided, boolean applied) {
            heap.remove(previous);
        }
    }
}
