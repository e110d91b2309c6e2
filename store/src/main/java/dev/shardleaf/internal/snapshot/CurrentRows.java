package dev.shardleaf.internal.snapshot;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.IndexReader.Wanted;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.RowFetcher;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.History;
import dev.shardleaf.internal.versions.KeyWindow;
import dev.shardleaf.internal.versions.Viewpoint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * The rows that a snapshot's generations of a table hold now, merged into the order of their index. Of a large row there is
 * only the key, as a removal. One thread at a time, inside the read gate.
 */
final class CurrentRows {
    private static final int TOTAL_BUFFER_BYTES = 4 << 20;
    private static final int MIN_BUFFER_BYTES = 2 << 10;
    private static final int MAX_BUFFER_BYTES = 64 << 10;
    private static final int FIRST_ROWS = 4;
    private static final int MAX_ROWS = 1024;
    private static final ScratchPool<RowFetcher> FETCHERS = new ScratchPool<>(RowFetcher::new);

    private final KeyOrder order;
    private final List<Source> sources = new ArrayList<>();
    private final PriorityQueue<Source> waiting;
    private final int bufferBytes;
    private boolean started;

    /** Leaves out the partitions that were not readable. One that has never been used was empty. */
    CurrentRows(OpenSnapshot view, RawTable table, KeyWindow window) {
        this.order = table.order();
        this.waiting = new PriorityQueue<>(
                window.isDescending() ? Comparator.reverseOrder() : Comparator.<Source>naturalOrder());
        for (LocalPartition partition : table.usedPartitions()) {
            Generation generation = partition.timeline().at(view.viewpoint()).generation();
            if (generation != null) {
                sources.add(new Source(partition, generation, window.cursorFor(generation.index())));
            }
        }
        int share = TOTAL_BUFFER_BYTES / Math.max(1, sources.size());
        this.bufferBytes = Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, share));
    }

    /**
     * Appends rows until {@code out} holds so many, or enough bytes. Returns true if there may be more; every partition has
     * then been read up to the last of them.
     */
    boolean fill(RowBuffer out, int maxRows) {
        if (!started) {
            started = true;
            sources.stream().filter(Source::advance).forEach(waiting::add);
        }
        while (out.size() < maxRows && out.bytes() < MAX_BUFFER_BYTES && !waiting.isEmpty()) {
            Source least = waiting.remove();
            out.add(least.buffer, least.row);
            if (least.advance()) {
                waiting.add(least);
            }
        }
        return !waiting.isEmpty();
    }

    /** Returns the histories that may have a change to what has been read. */
    Set<History> historiesSince(Viewpoint viewpoint) {
        Set<History> histories = new HashSet<>();
        for (Source source : sources) {
            History history = source.generation.historySince(viewpoint);
            if (history != null) {
                histories.add(history);
            }
        }
        return histories;
    }

    private final class Source implements Comparable<Source> {
        final LocalPartition partition;
        final Generation generation;
        final IndexCursor cursor;
        final RowBuffer buffer = new RowBuffer();
        int rowsToRead = FIRST_ROWS;
        int row;
        long rank;

        Source(LocalPartition partition, Generation generation, IndexCursor cursor) {
            this.partition = partition;
            this.generation = generation;
            this.cursor = cursor;
        }

        boolean advance() {
            if (++row >= buffer.size()) {
                buffer.clear();
                row = 0;
                RowFetcher fetcher = FETCHERS.borrow();
                fetcher.copy(partition, generation, cursor, Wanted.SMALL_ROWS, buffer, rowsToRead, bufferBytes);
                FETCHERS.giveBack(fetcher);
                rowsToRead = Math.min(4 * rowsToRead, MAX_ROWS);
                if (buffer.size() == 0) {
                    return false;
                }
            }
            rank = order.rank(buffer, row);
            return true;
        }

        @Override
        public int compareTo(Source other) {
            return rank != other.rank
                    ? Long.compare(rank, other.rank)
                    : buffer.compareKeys(row, other.buffer, other.row);
        }
    }
}
