package dev.shardleaf;

import dev.shardleaf.internal.TypedCursor;
import java.nio.ByteBuffer;
import java.time.Instant;

/**
 * Walks rows in key order, or in no useful order for a hash table, for one thread at a time. It returns each key that
 * stays in the table exactly once, with a value that it had during the scan, and may or may not return keys that come
 * or go meanwhile. It holds no lock and no page between calls, so an abandoned cursor blocks nothing.
 *
 * <p>Reading a row before {@link #next} has returned true, or after it has returned false, gets
 * {@link IllegalStateException}.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Cursor<K, V> extends AutoCloseable permits TypedCursor {
    /**
     * Moves to the next row, or returns false if there is none. Once this has thrown, the cursor cannot be used any
     * more, so that no row is skipped unnoticed.
     *
     * @throws PartitionStateException if a partition that the scan has not finished has stopped being readable, even
     *     briefly. The cursor of a {@link ReadView} keeps its rows instead.
     */
    boolean next();

    /** Decodes the current row's key. */
    K key();

    /**
     * Returns the current row's key unboxed.
     *
     * @throws UnsupportedOperationException unless the table was opened with {@link Codecs#LONG} for its keys
     */
    long longKey();

    /**
     * Returns the current row's encoded key without copying it. The bytes lie between the position and the limit of a
     * read-only buffer, which is valid until {@link #next}.
     */
    ByteBuffer keyBytes();

    /** Returns the current row's encoded value without copying it, as {@link #keyBytes} does for its key. */
    ByteBuffer valueBytes();

    /** Decodes the current row's value. */
    V value();

    /**
     * Puts the current row's encoded value into {@code target} at its position, with no allocation, and returns its
     * length.
     *
     * @throws BufferTooSmallException if the value does not fit; it tells the length, and the buffer is unchanged
     */
    int value(ByteBuffer target);

    /**
     * Returns the current row's deadline, or {@link Table#NEVER}. It had not passed when the cursor came to the row.
     */
    Instant deadline();

    /** Ends the scan. Closing again does nothing. */
    @Override
    void close();
}
