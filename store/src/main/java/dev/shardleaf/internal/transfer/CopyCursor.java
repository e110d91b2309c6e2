package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowSweep;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.read.RowFetcher;

/**
 * Copies a partition in slices, in the order of its index, whatever its state, and can say of any key whether the copy
 * has passed it. Move it only while no writer is in the partition, because writers ask that.
 */
public final class CopyCursor {
    /** Holds the last slice of any cursor that shares it. One thread at a time. */
    public static final class Scratch {
        private final RowFetcher fetcher = new RowFetcher();
        private final RowBuffer rows = new RowBuffer();
        private final int sliceBytes;

        /** Creates a scratch for slices of this usual size. */
        public Scratch(int sliceBytes) {
            this.sliceBytes = sliceBytes;
        }

        /** Lets go of the space that a huge row took. */
        public void shrink() {
            rows.clearAndShrink(4 * sliceBytes);
        }

        RowBuffer emptyRows() {
            int largest = sliceBytes + RowFormat.MAX_ROW_BYTES;
            int capacity = rows.array().length;
            rows.clear();
            if (capacity > largest / 2 && capacity < largest) {
                // One more doubling would hold 48 MiB at once, which a small heap cannot.
                rows.clearAndShrink(0);
                rows.reserve(largest);
            }
            rows.reserve(sliceBytes + sliceBytes / 8);
            return rows;
        }
    }

    private final LocalPartition partition;
    private final Scratch scratch;

    private final IndexCursor cursor;
    private boolean hasBegun;

    CopyCursor(LocalPartition partition, Scratch scratch) {
        this.partition = partition;
        this.scratch = scratch;
        this.cursor = partition.holding().data().index.cursor();
    }

    /** Returns the next rows that fit the budget, end to end. With {@code atLeastOne}, a first row need not fit. */
    public RowList next(int budgetBytes, boolean atLeastOne) {
        RowBuffer rows = scratch.emptyRows();
        if (cursor.isEmpty()) {
            return rows;
        }
        partition.table().checkOpen();
        RowHeap heap = partition.holding().data().heap;
        if (!hasBegun && partition.table().order().isHashed() && heap.rowBytes() <= budgetBytes) {
            new RowSweep(heap).copyNext(rows, Integer.MAX_VALUE); // A hash table's order is of no use to another.
            skipToEnd();
            return rows;
        }
        hasBegun = true;
        scratch.fetcher.copyRows(
                partition,
                partition.holding().data().generation,
                cursor,
                rows,
                Integer.MAX_VALUE,
                Math.max(1, budgetBytes),
                false);
        int last = rows.size() - 1;
        if (last >= (atLeastOne ? 1 : 0) && rows.bytes() > budgetBytes) {
            cursor.backTo(rows, last);
            rows.truncate(last);
        }
        return rows;
    }

    public void skipToEnd() {
        cursor.exhaust();
    }

    public boolean isAtEnd() {
        return cursor.isEmpty();
    }

    boolean hasPassed(RowList rows, int row) {
        return cursor.hasPassed(rows, row);
    }
}
