package dev.shardleaf.core.internal;

import java.util.Arrays;

/** Some rows of another list, in any order, without a copy of their bytes. Valid until that list changes. */
public final class RowSelection extends RowList {
    private int[] positions = new int[8];

    /** Empties the selection, and points it at the rows of {@code source}. */
    public void reset(RowList source) {
        bytes = source.bytes;
        size = 0;
    }

    public void add(RowList source, int row) {
        if (size == positions.length) {
            positions = Arrays.copyOf(positions, 2 * size);
        }
        positions[size] = row;
        addOffset(source.rowOffset(row));
    }

    /** Returns where a selected row stands in its source. */
    public int position(int row) {
        return positions[row];
    }

    /** Lets go of the source's bytes. */
    public void clear() {
        bytes = NO_BYTES;
        size = 0;
    }

    @Override
    public long heapBytes() {
        return (long) Integer.BYTES * (offsets.length + positions.length);
    }
}
