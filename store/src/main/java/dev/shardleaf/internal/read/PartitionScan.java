package dev.shardleaf.internal.read;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.versions.Generation;
import org.jspecify.annotations.Nullable;

/** Scans one partition through a buffer. A row of more than a page is read only when its turn comes, so a merge of many scans stays small. */
final class PartitionScan {

    /** Fetchers are pooled, because creating one costs more than a short scan. */
    private static final ScratchPool<RowFetcher> FETCHERS = new ScratchPool<>(RowFetcher::new);

    private final LocalPartition partition;
    private final @Nullable Generation generation;
    private final int dropsAtStart;
    private final KeyRange range;
    private IndexCursor cursor;

    /** The last key of the buffer before this one, if there was any. */
    private @Nullable RowBuffer passed;

    private final ReadAhead ahead;
    private final RowBuffer buffer;
    private int row;

    /** Scans the rows of a generation or, for null, whichever the partition has at each read. */
    PartitionScan(LocalPartition partition, @Nullable Generation generation, KeyRange range, ReadAhead ahead) {
        this.partition = partition;
        this.generation = generation;
        this.dropsAtStart = partition.drops();
        this.range = range;
        this.cursor = newCursor();
        this.ahead = ahead;
        this.buffer = ahead.buffer;
    }

    /** Moves to the next key, or returns false if there is none. */
    boolean advance() {
        if (++row >= buffer.size()) {
            refill();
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

    /** Throws unless the partition has been readable ever since the scan began. Call it after the read that it vouches for. */
    void checkNotDropped() {
        partition.readable();
        if (partition.drops() != dropsAtStart) {
            throw partition.refusal(
                    "was dropped or replaced during the scan, which would miss rows. Start a new scan.");
        }
    }

    private void refill() {
        if (buffer.size() > 0 && !cursor.isEmpty()) {
            passed = passed == null ? new RowBuffer() : passed;
            passed.clear();
            passed.addRemoval(buffer, buffer.size() - 1);
        }
        buffer.clear();
        row = 0;
        if (!cursor.isEmpty()) {
            int maxBytes = ahead.prepare(partition.shown().data().reader.usualRecordBytes());
            RowFetcher fetcher = FETCHERS.borrow();
            if (generation == null) {
                fetchCurrent(fetcher, maxBytes);
            } else {
                fetcher.copyRows(partition, generation, cursor, buffer, ahead.rows(), maxBytes, true);
            }
            FETCHERS.giveBack(fetcher);
            ahead.noteRead();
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
            fetcher.copyRows(partition, rows, cursor, buffer, ahead.rows(), maxBytes, true);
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
        RowBuffer last = passed;
        if (last != null) {
            cursor.backTo(last, 0);
            fetcher.copyRows(partition, rows, cursor, buffer, 1, 1, true);
            buffer.removeIf(first -> buffer.compareKeys(first, last, 0) == 0);
        }
    }

    private IndexCursor newCursor() {
        return !partition.table().order().isHashed()
                ? range.copy(range.isDescending())
                : partition.holding().data().index.cursor();
    }
}
