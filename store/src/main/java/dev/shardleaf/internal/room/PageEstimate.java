package dev.shardleaf.internal.room;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.SortedBatch;
import java.util.Arrays;
import java.util.List;

/** Estimates what a batch needs, by looking up the rows that it replaces. The caller is inside the write gate, and need hold nothing. */
final class PageEstimate {
    /** An index entry, beside the part of its key that does not fit in it. */
    private static final int ENTRY_BYTES = 16;

    private static final int KEY_BYTES_IN_ENTRY = 8;

    private PageEstimate() {}

    /**
     * Returns about how many pages more the store will use.
     *
     * @param keepsOldRows whether a replaced row is freed only at the end, and so makes room only for a row of its own length
     */
    static long of(SortedBatch batch, boolean keepsOldRows) {
        RowList rows = batch.rows();
        RowBuffer old = new RowBuffer();
        IndexReader reader = new IndexReader();
        double pages = 0;
        long indexBytes = 0;
        for (int section = 0; section < batch.sections(); section++) {
            PartitionData data = batch.partition(section).holding().data();
            pages += data.index.size() == 0 ? RowHeap.PAGES_BESIDE_CHAIN : 0;
            for (int row = batch.from(section); row < batch.to(section); row++) {
                old.clear();
                reader.find(data.index, data.reader, rows, row, old);
                int oldBytes = old.size() == 0 ? 0 : old.rowBytes(0);
                int newBytes = rows.isRemoval(row) ? 0 : rows.rowBytes(row);
                boolean inPlace = oldBytes == newBytes && data.heap.chainPages(newBytes) == 0;
                pages += inPlace ? 0 : data.heap.pagesFor(newBytes) - (keepsOldRows ? 0 : data.heap.pagesFor(oldBytes));
                indexBytes += oldBytes == 0 && newBytes > 0 ? entryBytes(batch, row) : 0;
            }
        }
        return (long) Math.ceil(pages + 1.1 * indexBytes / batch.table().pageBytes());
    }

    /** The same for a commit, all of whose rows must fit beside those that they replace. */
    static long of(List<SortedBatch> commit) {
        return commit.stream().mapToLong(batch -> of(batch, true)).sum();
    }

    /** Guesses how many bytes of rows the batch replaces, from the average row of each partition. */
    static long replacedBytes(SortedBatch batch) {
        long bytes = 0;
        for (int section = 0; section < batch.sections(); section++) {
            PartitionData data = batch.partition(section).holding().data();
            long rows = Math.max(1, data.index.size());
            bytes += data.heap.rowBytes() / rows * Math.min(rows, batch.to(section) - batch.from(section));
        }
        return bytes;
    }

    /** A leaf stores the start that its keys share only once, which is about what a key shares with one a few rows before it. */
    private static int entryBytes(SortedBatch batch, int row) {
        if (batch.table().order().isHashed()) {
            return ENTRY_BYTES;
        }
        RowList rows = batch.rows();
        int other = row >= ENTRY_BYTES ? row - ENTRY_BYTES : Math.min(row + ENTRY_BYTES, rows.size() - 1);
        int from = rows.keyOffset(row);
        int shared = Arrays.mismatch(
                rows.array(),
                from,
                from + rows.keyLength(row),
                rows.array(),
                rows.keyOffset(other),
                rows.keyOffset(other) + rows.keyLength(other));
        return ENTRY_BYTES + Math.max(0, rows.keyLength(row) - Math.max(0, shared) - KEY_BYTES_IN_ENTRY);
    }
}
