package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.IndexCursor;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;

/**
 * Scans one partition through a buffer. It reads few rows at first, for callers who want only one, and doubles that.
 * A row of more than a page is read only when its turn comes, so a merge of many scans stays small.
 */
final class PartitionScan {
    private static final int TOTAL_BUFFER_BYTES = 64 << 10;
    private static final int MIN_BUFFER_BYTES = 2 << 10;
    private static final int MAX_ROWS = 1024;

    private final LocalPartition partition;
    private final IndexCursor range;
    private final RowFetcher fetcher;
    private final int bufferBytes;
    private final RowBuffer buffer = new RowBuffer();
    private int rowsToRead = 2;
    private int row = -1;

    /** Creates one of {@code scans} that share a fetcher and a buffer budget. */
    PartitionScan(LocalPartition partition, IndexCursor range, RowFetcher fetcher, int scans) {
        this.partition = partition;
        this.range = range;
        this.fetcher = fetcher;
        this.bufferBytes = Math.max(MIN_BUFFER_BYTES, TOTAL_BUFFER_BYTES / scans);
    }

    /** Moves to the next key, or returns false if there is none. */
    boolean advance() {
        if (++row >= buffer.size()) {
            buffer.clear();
            row = 0;
            if (!range.isEmpty()) {
                fetcher.copyRows(partition, range, buffer, rowsToRead, bufferBytes, true);
                rowsToRead = Math.min(2 * rowsToRead, MAX_ROWS);
            }
        }
        return row < buffer.size();
    }

    /** Holds the current row or, if that is large, its key as a removal. */
    RowList buffer() {
        return buffer;
    }

    int row() {
        return row;
    }

    int compareKeyTo(PartitionScan other) {
        return buffer.compareKeys(row, other.buffer, other.row);
    }
}
