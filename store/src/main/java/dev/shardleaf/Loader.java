package dev.shardleaf;

import dev.shardleaf.internal.TypedLoader;
import java.time.Duration;
import java.time.Instant;

/**
 * Streams rows into a table: it gathers them into batches within a byte budget, and writes those on threads of its own.
 * Thread-safe. One thread's operations on a key are applied in that thread's order. Rows become visible soon after they
 * are taken, and at the latest when {@link #flush} or {@link #close} returns.
 *
 * <p>A call that throws has not taken its row. If a batch fails, the loader stops: its calls, and the first {@code
 * close}, then throw the failure, with a suppressed {@link PartialLoadException} that tells which of the rows it had
 * taken are not written. So always close a loader. One that is abandoned still writes what it has and lets go of its
 * threads and buffers, but has no one to tell of a failure.
 *
 * <p>Waits are not interruptible, and keep the thread's flag. A closure may not use a loader.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface Loader<K, V> extends AutoCloseable permits TypedLoader {
    /** Takes a put, and waits while the buffers are full. Key and value are encoded before this returns. */
    void put(K key, V value);

    /**
     * Takes a put as in {@link Table#put(Object, Object, Duration)}. Its time runs from this call, as the table's does.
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
     * Ends a group of related rows, such as the lines of one order: those that this thread has put since it last called
     * this. A group's rows of one partition are stored on as few pages as they can be. They wait for its end before
     * they are written, but for at most a second, and not past a {@link #flush}.
     *
     * <p>The loader learns from the first call that its rows come in groups. Groups that began before that may be
     * parted, so call this before the first row too.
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
