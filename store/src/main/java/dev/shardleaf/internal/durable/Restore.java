package dev.shardleaf.internal.durable;

import dev.shardleaf.Change;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.PartitionWriter;

/**
 * Writes a recovery's rows through the {@link PartitionWriter}, without logging them again. Reusable, for one thread at
 * a time.
 */
final class Restore {
    private static final int SLICE_ROWS = 4096;
    private static final int SLICE_BYTES = 256 << 10;

    private final RowSelection slice = new RowSelection();
    private final SortedRows sorted = new SortedRows();
    private final PartitionWriter writer = new PartitionWriter();

    /** Frees what a partition's index can spare, once it has all its rows. */
    static void pack(LocalPartition partition) {
        Index index = partition.holding().data().index;
        partition.locks.inTurn(() -> {
            index.reserve(0);
            index.newCompactor().pack();
        });
    }

    /** Sizes an empty partition's index for the rows that are to come in its order. */
    static void expect(LocalPartition partition, long rows) {
        partition.locks.inTurn(() -> partition.holding().data().index.reserve(rows));
    }

    /**
     * Applies rows with the effect of their order. A slice that does not ascend is sorted, as are those of a run that
     * was written under another secret. Other threads may apply other keys to a tree.
     */
    void apply(LocalPartition partition, RowList rows, int from, int to) {
        RawTable table = partition.table();
        table.enterWrite();
        try {
            for (int start = from, end; start < to; start = end) {
                end = cutSlice(table, rows, start, to);
                sorted.sort(slice, null, table.order());
                begin(sorted.distinct());
                writer.write(partition, 0, sorted.distinct().size());
            }
        } finally {
            table.leaveWrite();
        }
    }

    /**
     * Applies ascending rows in few pages, whatever the fill factor: the longest are placed first, each in the smallest
     * hole that it fits.
     */
    void applyDensely(LocalPartition partition, RowList rows, int from, int to) {
        int pageBytes = partition.table().pageBytes();
        partition.locks.inTurn(() -> {
            partition.holding().data().heap.setFillFactor(1);
            for (int start = from, end; start < to; start = end) {
                end = cutSlice(partition.table(), rows, start, to);
                begin(slice);
                // Each row is a group of its own. Only the remainder of a long one shares a page.
                writer.placing(true, row -> (pageBytes - slice.rowBytes(row) % pageBytes) * SLICE_ROWS + row);
                writer.insertDataRows(partition, 0, slice.size());
                writer.write(partition, 0, slice.size());
            }
        });
    }

    /** Makes the next few rows the slice, which bounds the write's scratch, and returns where they end. */
    private int cutSlice(RawTable table, RowList rows, int from, int to) {
        slice.reset(rows);
        int maxKeyBytes = table.maxKeyBytes();
        int end = from;
        for (int bytes = 0; end < to && end - from < SLICE_ROWS && bytes < SLICE_BYTES; bytes += rows.rowBytes(end++)) {
            if (rows.keyLength(end) > maxKeyBytes) {
                String message =
                        "Table '%s' has a key of %,d bytes, and pages of %,d bytes allow %,d. Open the store with"
                                + " a larger pageSize, or with none to get the one that it had.";
                throw new StorageException(
                        message.formatted(table.name(), rows.keyLength(end), table.pageBytes(), maxKeyBytes), null);
            }
            slice.add(rows, end);
        }
        return end;
    }

    private void begin(RowList batch) {
        writer.begin(batch, 0, batch.size()).because(Change.Cause.REMOVED); // The clock is not set yet.
    }
}
