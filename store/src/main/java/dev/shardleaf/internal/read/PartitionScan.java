package dev.shardleaf.internal.read;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.versions.Generation;
import org.jspecify.annotations.Nullable;

/**
 * Scans one partition through a buffer. It reads few rows at first, for callers who want only one, and then more.
 * A row of more than a page is read only when its turn comes, so a merge of many scans stays small.
 */
final class PartitionScan implements Comparable<PartitionScan> {
    private static final int TOTAL_BUFFER_BYTES = 2 << 20;
    private static final int MAX_BUFFER_BYTES = 64 << 10;
    private static final int MIN_BUFFER_BYTES = 2 << 10;
    private static final int MAX_ROWS = 1024;

    /**
     * A first read takes about as many rows as can miss the cache together, and costs little more than one. Each later read takes twice that, or
     * half of what came before, so that a scan that ends early has read little in vain.
     */
    private static final int FIRST_ROWS = 8;

    /** A range with two ends is usually read to its end, and often short. */
    private static final int FIRST_ROWS_OF_BOUNDED = 32;

    /** However long the rows, a read takes no more than this, or a quarter of what came before. */
    private static final int EARLY_READ_BYTES = 8 << 10;

    /** Fetchers are pooled, because creating one costs more than a short scan. */
    private static final ScratchPool<RowFetcher> FETCHERS = new ScratchPool<>(RowFetcher::new);

    private final LocalPartition partition;
    private final @Nullable Generation generation;
    private final int dropsAtStart;
    private final KeyRange range;
    private IndexCursor cursor;

    /** The last key of the buffer before this one, if there was any. */
    private final RowBuffer passed = new RowBuffer();

    private final boolean descending;
    private final boolean isMerged;
    private final int bufferBytes;
    private final RowBuffer buffer = new RowBuffer();
    private int rowsToRead;
    private long rowsRead;
    private long bytesRead;
    private int row = -1;

    /** Decides most comparisons of the current key. */
    private long word;

    /**
     * Creates one of {@code scans} that are merged, and so share a buffer budget.
     *
     * @param generation the rows to read, or null for whichever the partition has at each read
     */
    PartitionScan(LocalPartition partition, @Nullable Generation generation, KeyRange range, int scans) {

        this.partition = partition;
        this.generation = generation;
        this.dropsAtStart = partition.drops();
        this.descending = range.isDescending();
        this.range = range;
        this.cursor = newCursor();
        this.isMerged = scans > 1;
        this.rowsToRead = Math.max(1, (range.isBounded() ? FIRST_ROWS_OF_BOUNDED : FIRST_ROWS) / scans);
        this.bufferBytes = Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, TOTAL_BUFFER_BYTES / scans));
    }

    /** Moves to the next key, or returns false if there is none. */
    boolean advance() {
        if (++row >= buffer.size()) {
            refill();
            if (buffer.size() == 0) {
                return false;
            }
        }
        if (isMerged) {
            word = partition.table().order().firstWord(buffer, row);
        }
        return true;
    }

    /** Holds the current row or, if that is large, its key as a removal. */
    RowList buffer() {
        return buffer;
    }

    int row() {
        return row;
    }

    /** Throws unless the partition has been readable ever since the scan began. Call it after the read that it vouches for. */
    void checkNotDropped() {
        partition.readable();
        if (partition.drops() != dropsAtStart) {
            throw partition.refusal(
                    "was dropped or replaced during the scan, which would miss rows. Start a new scan.");
        }
    }

    /** Compares the current keys, in the order in which the scan visits them. */
    @Override
    public int compareTo(PartitionScan other) {
        int order =
                word != other.word ? Long.compare(word, other.word) : buffer.compareKeys(row, other.buffer, other.row);
        return descending ? -order : order;
    }

    private void refill() {
        bytesRead += buffer.bytes();

        if (buffer.size() > 0 && !cursor.isEmpty()) {
            passed.clear();
            passed.addRemoval(buffer, buffer.size() - 1);
        }
        buffer.clear();
        row = 0;
        if (!cursor.isEmpty()) {
            int maxBytes = (int) Math.min(bufferBytes, Math.max(EARLY_READ_BYTES, bytesRead / 4));
            int rowBytes = partition.shown().data().reader.usualRecordBytes();
            buffer.reserve(Math.min(
                    (isMerged ? rowsToRead : Math.max(rowsToRead, 2 * FIRST_ROWS)) * rowBytes, maxBytes + rowBytes));
            RowFetcher fetcher = FETCHERS.borrow();
            if (generation == null) {
                fetchCurrent(fetcher, maxBytes);
            } else {
                fetcher.copyRows(partition, generation, cursor, buffer, rowsToRead, maxBytes, true);
            }
            FETCHERS.giveBack(fetcher);
            rowsRead += buffer.size();
            rowsToRead = (int) Math.min(
                    Math.max(Math.min((isMerged ? 4 : 2) * rowsToRead, 2 * FIRST_ROWS), rowsRead / 2), MAX_ROWS);
        }
    }

    /** Rows that are freed meanwhile are missed. So if others have taken their place, as when a backup is copied anew, it reads those. */
    private void fetchCurrent(RowFetcher fetcher, int maxBytes) {
        for (boolean isRepeat = false; ; isRepeat = true) {
            partition.table().checkOpen();
            Generation rows = partition.readable().data().generation;
            if (isRepeat) {
                rewind(fetcher, rows);
            }
            fetcher.copyRows(partition, rows, cursor, buffer, rowsToRead, maxBytes, true);
            checkNotDropped();
            if (partition.readable().data().generation == rows) {
                return;
            }
        }
    }

    /** Takes the cursor back to just behind the key that was passed last. */
    private void rewind(RowFetcher fetcher, Generation rows) {
        buffer.clear();
        cursor = newCursor();
        if (passed.size() > 0) {
            cursor.backTo(passed, 0);
            fetcher.copyRows(partition, rows, cursor, buffer, 1, 1, true);
            buffer.removeIf(first -> buffer.compareKeys(first, passed, 0) == 0);
        }
    }

    private IndexCursor newCursor() {
        return !partition.table().order().isHashed()
                ? range.copy(descending)
                : partition.holding().data().index.cursor();
    }
}
