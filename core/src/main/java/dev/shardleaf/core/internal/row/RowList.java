package dev.shardleaf.core.internal.row;

import java.util.Arrays;

/** Rows in {@link RowFormat}, by position: an array of bytes, and where in it each row starts. */
public abstract sealed class RowList permits RowBuffer, RowSelection {
    static final byte[] NO_BYTES = {};

    byte[] bytes = NO_BYTES;
    int[] offsets = new int[8];
    int size;

    public final int size() {
        return size;
    }

    /** The array that the offsets point into. Appending a row may replace it. */
    public final byte[] array() {
        return bytes;
    }

    /** Returns the bytes of the arrays that the list owns. */
    public abstract long heapBytes();

    public final int rowOffset(int row) {
        return offsets[row];
    }

    public final int rowBytes(int row) {
        return RowFormat.rowBytes(bytes, rowOffset(row));
    }

    /** Returns the length of a range of rows together. */
    public final long bytes(int from, int to) {
        long total = 0;
        for (int row = from; row < to; row++) {
            total += rowBytes(row);
        }
        return total;
    }

    public final boolean isRemoval(int row) {
        return RowFormat.isRemoval(bytes, offsets[checkRow(row)]);
    }

    /** Returns whether a range has no put. */
    public final boolean areRemovals(int from, int to) {
        int row = from;
        while (row < to && isRemoval(row)) {
            row++;
        }
        return row == to;
    }

    public final int keyOffset(int row) {
        return RowFormat.keyOffset(bytes, rowOffset(row));
    }

    public final int keyLength(int row) {
        return RowFormat.keyLength(bytes, rowOffset(row));
    }

    /** Returns eight bytes of a key from {@code depth} on, padded with zeros, as a number whose signed order is theirs. */
    final long keyWord(int row, int depth) {
        return Bytes.head(bytes, keyOffset(row) + depth, keyLength(row) - depth) + Long.MIN_VALUE;
    }

    public final int valueOffset(int row) {
        return keyOffset(row) + keyLength(row);
    }

    public final int valueLength(int row) {
        return RowFormat.valueLength(bytes, rowOffset(row));
    }

    /** Returns when the row expires, in milliseconds since 1970, or {@link RowFormat#NEVER}. */
    public final long deadline(int row) {
        return RowFormat.deadline(bytes, rowOffset(row));
    }

    public final byte[] key(int row) {
        return Arrays.copyOfRange(bytes, keyOffset(checkRow(row)), valueOffset(row));
    }

    public final byte[] value(int row) {
        return Arrays.copyOfRange(bytes, valueOffset(checkRow(row)), valueOffset(row) + valueLength(row));
    }

    /** Returns a position that came from a user, if there is a row at it. */
    public final int checkRow(int row) {
        if (row < 0 || row >= size) {
            throw noSuchRow(row);
        }
        return row;
    }

    private IllegalArgumentException noSuchRow(int row) {
        return new IllegalArgumentException(
                "The batch has %d rows, and none at %d. Count from 0.".formatted(size, row));
    }

    public final int compareKeys(int row, RowList other, int otherRow) {
        return compareKey(row, other.bytes, other.keyOffset(otherRow), other.keyLength(otherRow));
    }

    public final int compareKey(int row, byte[] key, int offset, int length) {
        return Bytes.compare(bytes, keyOffset(row), keyLength(row), key, offset, length);
    }

    public final boolean sameValue(int row, RowList other, int otherRow) {
        int from = valueOffset(row);
        int otherFrom = other.valueOffset(otherRow);
        return Arrays.equals(
                bytes, from, from + valueLength(row), other.bytes, otherFrom, otherFrom + other.valueLength(otherRow));
    }

    /** Returns whether two rows have the same key, value and deadline, or remove the same key. */
    public final boolean sameRow(int row, RowList other, int otherRow) {
        int from = rowOffset(row);
        int otherFrom = other.rowOffset(otherRow);
        return Arrays.equals(
                bytes, from, from + rowBytes(row), other.bytes, otherFrom, otherFrom + other.rowBytes(otherRow));
    }

    final void addOffset(int offset) {
        if (size == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * size);
        }
        offsets[size++] = offset;
    }
}
