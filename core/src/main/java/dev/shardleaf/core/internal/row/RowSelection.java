package dev.shardleaf.core.internal.row;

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

    /** Selects all rows of {@code source}, in the order in which they stand. */
    void selectAll(RowList source) {
        resize(source, source.size);
        for (int row = 0; row < size; row++) {
            positions[row] = row;
            offsets[row] = source.offsets[row];
        }
    }

    /** Selects the rows of {@code source} that stand at the first {@code count} of these positions. */
    public void select(RowList source, int[] sourcePositions, int count) {
        resize(source, count);
        for (int row = 0; row < count; row++) {
            positions[row] = sourcePositions[row];
            offsets[row] = source.offsets[sourcePositions[row]];
        }
    }

    /** Makes this the same selection as another. */
    void copy(RowSelection other) {
        resize(other, other.size);
        System.arraycopy(other.positions, 0, positions, 0, size);
        System.arraycopy(other.offsets, 0, offsets, 0, size);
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

    private void resize(RowList source, int rows) {
        if (offsets.length < rows || positions.length < rows) {
            int capacity = Math.max(rows, 2 * offsets.length);
            positions = new int[capacity];
            offsets = new int[capacity];
        }
        bytes = source.bytes;
        size = rows;
    }
}
