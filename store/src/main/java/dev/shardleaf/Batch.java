package dev.shardleaf;

import dev.shardleaf.internal.TypedBatch;
import java.time.Duration;
import java.time.Instant;

/**
 * Puts and removals for {@link Table#write}, encoded at once into one flat array of at most 1 GiB or a quarter of the
 * heap. It is reusable, and allocates nothing once it has grown. It serves one thread at a time. The table sees nothing
 * of it until it is written, and a put or a removal that throws leaves it as it was.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Batch<K, V> permits TypedBatch {
    /** Appends a put, with the table's time to live if it has one. */
    Batch<K, V> put(K key, V value);

    /**
     * Appends a put as in {@link Table#put(Object, Object, Duration)}. The time counts from this call and not from the
     * write, as does the table's own time to live.
     */
    Batch<K, V> put(K key, V value, Duration timeToLive);

    /** Appends a put as in {@link Table#put(Object, Object, Instant)}. */
    Batch<K, V> put(K key, V value, Instant deadline);

    /** Appends a removal. */
    Batch<K, V> remove(K key);

    /** Returns the number of operations. */
    int size();

    /**
     * Returns whether the last write of this batch applied the operation at this position. After a success, all were.
     */
    boolean applied(int position);

    /** Returns the memory that the batch holds, which it keeps for its next use. */
    WriteStats stats();

    /** Forgets the operations, and keeps the space. */
    void clear();
}
