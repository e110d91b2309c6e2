package dev.shardleaf.internal.read;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.RowBuffer;

/**
 * A scan's buffer, and how much each read puts into it: few rows at first, for callers who want only one, and then more. Partitions that are
 * scanned end to end share one.
 */
final class ReadAhead {
    /** About as many rows as can miss the cache together, which cost little more than one. */
    private static final int FIRST_ROWS = 8;

    /** A range with two ends is usually read to its end, and often short. */
    private static final int FIRST_ROWS_OF_BOUNDED = 32;

    private static final int MAX_ROWS = 1024;
    private static final int TOTAL_BUFFER_BYTES = 2 << 20;
    private static final int MAX_BUFFER_BYTES = 64 << 10;
    private static final int MIN_BUFFER_BYTES = 2 << 10;

    /** However long the rows, a read takes no more than this, or a quarter of what came before. */
    private static final int EARLY_READ_BYTES = 8 << 10;

    final RowBuffer buffer;

    private final int scans;
    private int rows;
    private long rowsRead;
    private long bytesRead;

    /**
     * Creates one for each of {@code scans} that are merged, and so share a budget.
     *
     * @param expectedRows how many the caller is likely to take, or 0 if that is not known
     */
    ReadAhead(KeyRange range, int expectedRows, int scans, RowBuffer buffer) {
        this.buffer = buffer;
        this.scans = scans;
        rows = Math.max(
                1, (expectedRows > 0 ? expectedRows : range.isBounded() ? FIRST_ROWS_OF_BOUNDED : FIRST_ROWS) / scans);
    }

    /** Returns the most rows of the next read. */
    int rows() {
        return rows;
    }

    /** Makes room for the next read, and returns its most bytes. */
    int prepare(int usualRowBytes) {
        int bufferBytes = Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, TOTAL_BUFFER_BYTES / scans));
        int maxBytes = (int) Math.min(bufferBytes, Math.max(EARLY_READ_BYTES, bytesRead / 4));
        buffer.reserve(Math.min(rows * usualRowBytes, maxBytes + usualRowBytes));
        return maxBytes;
    }

    /** Sizes the read after this one: a few rows more, or half of what came before, so that a scan that ends early has read little in vain. */
    void noteRead() {
        rowsRead += buffer.size();
        bytesRead += buffer.bytes();
        rows = (int) Math.min(Math.max(Math.min(4 * rows, 2 * FIRST_ROWS), rowsRead / 2), MAX_ROWS);
    }
}
