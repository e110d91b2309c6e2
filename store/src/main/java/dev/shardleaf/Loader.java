package dev.shardleaf;

import dev.shardleaf.internal.TypedLoader;
import java.time.Duration;
import java.time.Instant;

/**
 * Streams rows into a table: it gathers them into batches within a byte budget, and writes those on its own threads.
 * Thread-safe. One thread's operations on a key are applied in that thread's order. A buffer that does not fill is
 * written after 100 ms, and every row is visible once {@link #flush} or {@link #close} returns. An idle loader holds no
 * thread and no buffer.
 *
 * <p>A call that throws has not taken its row. If a batch fails, the loader stops. Its calls, and the first
 * {@code close}, then throw the failure, with a suppressed {@link PartialLoadException} that tells which of the rows it
 * had taken are not written. If an exception has none attached, only that call failed.
 *
 * <p>Always close a loader, and do so before you close its store, which does not wait for buffered rows. A loader that
 * is abandoned still writes what it has and releases its threads and buffers, but can only log a failure.
 *
 * <p>Waits are not interruptible, and keep the thread's interrupt flag. A closure may not use a loader.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Loader<K, V> extends AutoCloseable permits TypedLoader {
    /** Takes a put, and waits while the buffers are full. Key and value are encoded before this returns. */
    void put(K key, V value);

    /**
     * Takes a put as in {@link Table#put(Object, Object, Duration)}. The time counts from this call and not from the
     * write, as does the table's own time to live.
     */
    void put(K key, V value, Duration timeToLive);

    /** Takes a put as in {@link Table#put(Object, Object, Instant)}. */
    void put(K key, V value, Instant deadline);

    /**
     * Takes a removal, as {@link #put(Object, Object)} takes a put.
     *
     * @throws IllegalStateException if the loader is {@linkplain LoaderOptions#isolated(boolean) isolated}
     */
    void remove(K key);

    /**
     * Ends a group of related rows, such as the lines of one order. A group is the rows that this thread has put since
     * it last called this. Its rows for one partition are stored on as few pages as possible, at the cost of at most
     * about a seventh more data pages. They are not written until the group ends, a second has passed, or
     * {@link #flush} is called.
     *
     * <p>The loader learns from the first call that its rows come in groups. Groups that began before that may be
     * split, so call this before the first row too.
     */
    void endGroup();

    /** Returns the memory that the loader holds. It answers after {@link #close} too. */
    WriteStats stats();

    /**
     * Waits until all that was taken before this call, from any thread, is written. In a directory it is then synced
     * too, whatever the {@link Durability}.
     */
    void flush();

    /**
     * Returns how many rows an {@linkplain LoaderOptions#isolated(boolean) isolated} loader has dropped so far, because
     * their keys had values. It answers after {@link #close} too.
     */
    long rowsRolledBack();

    /** Writes what is left as {@link #flush} does, and ends the loader's threads. Closing again does nothing. */
    @Override
    void close();
}
