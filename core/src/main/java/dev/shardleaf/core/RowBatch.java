package dev.shardleaf.core;

import dev.shardleaf.core.internal.row.RowBuffer;

/**
 * A reusable list of rows in one flat array, encoded as pages hold them. A row is a key and a value, or a key
 * alone: one to remove or to look up. It serves one thread at a time.
 *
 * <p>A key is at most 8 KiB, a value 16 MiB, and a batch 1 GiB or a quarter of the heap; more is refused with
 * {@link IllegalArgumentException}. A tree has a lower limit for keys. A call that is refused leaves the batch as it
 * was. Positions count from 0.
 */
public sealed interface RowBatch permits RowBuffer {
    /** Returns an empty batch, which grows as needed. */
    static RowBatch create() {
        return RowBuffer.forBatch();
    }

    /** Appends a copy of a key and a value; either may be empty. */
    RowBatch put(byte[] key, byte[] value);

    /** Appends the removal of a key. */
    RowBatch remove(byte[] key);

    /**
     * Appends a copy of a key alone, for the calls that use only a batch's keys, such as {@code findAll} and {@code
     * invokeAll}. Having no value, the row counts as a {@linkplain #isRemoval removal} wherever rows are stored.
     */
    default RowBatch addKey(byte[] key) {
        return remove(key);
    }

    /** Returns the number of rows. */
    int size();

    /** Returns whether the row at this position is a key alone, with no value. */
    boolean isRemoval(int row);

    /** Returns a copy of the key at this position. */
    byte[] key(int row);

    /** Returns a copy of the value at this position; that of a removal is empty. */
    byte[] value(int row);

    /** Sorts the rows by key, as unsigned bytes. Rows with equal keys keep their order. */
    void sort();

    /** Forgets the rows, and keeps the space. */
    void clear();
}
