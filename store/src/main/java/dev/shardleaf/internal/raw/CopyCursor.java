package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.Bytes;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowFormat;
import dev.shardleaf.core.internal.RowList;
import org.jspecify.annotations.Nullable;

/**
 * Copies a partition in slices, in the order of its index, whatever its state, and can say of any key whether the copy
 * has passed it. Move it only while the partition's writers are held off, so that a hook may ask.
 */
public final class CopyCursor {
    /** Holds the last slice of any cursor that shares it. One thread at a time. */
    public static final class Scratch {
        private final RowFetcher fetcher = RowFetcher.inAnyState();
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

        private RowBuffer emptyRows() {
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

    private static final byte[] FIRST_KEY = {};

    private final LocalPartition partition;
    private final Scratch scratch;

    /** The least key that the copy has not passed, or null at the end. */
    private byte @Nullable [] nextKey = FIRST_KEY;

    public CopyCursor(LocalPartition partition, Scratch scratch) {
        this.partition = partition;
        this.scratch = scratch;
    }

    /** Returns the next rows that fit the budget, end to end. With {@code atLeastOne}, a first row need not fit. */
    public RowList next(int budgetBytes, boolean atLeastOne) {
        RowBuffer rows = scratch.emptyRows();
        if (nextKey == null) {
            return rows;
        }
        KeyRange range = new KeyRange(nextKey, null, false);
        scratch.fetcher.copyRows(partition, range, rows, Integer.MAX_VALUE, Math.max(1, budgetBytes), false);
        int last = rows.size() - 1;
        if (last >= (atLeastOne ? 1 : 0) && rows.bytes() > budgetBytes) {
            nextKey = rows.key(last);
            rows.truncate(last);
        } else {
            nextKey = range.isEmpty() ? null : Bytes.successor(rows.key(last));
        }
        return rows;
    }

    public void skipToEnd() {
        nextKey = null;
    }

    public boolean isAtEnd() {
        return nextKey == null;
    }

    public boolean hasPassed(RowList rows, int row) {
        return nextKey == null || rows.compareKey(row, nextKey, 0, nextKey.length) < 0;
    }
}
