package dev.shardleaf;

import dev.shardleaf.internal.partition.ChangeFeed;

/**
 * A {@link ChangeListener} at work, from {@link Table#listen}. It ends when it is closed, or its table is dropped, or
 * its store closed. Thread-safe.
 *
 * <p>Changes wait in a queue. Past 4 MiB, writers of the table wait before they begin. A write that has begun never waits:
 * past 8 MiB its changes are kept off the heap, outside {@code maxMemory}, until they are heard. A listener that keeps
 * anyone waiting for 10 seconds without finishing a change is given up.
 * Waits are not interruptible, and keep the thread's flag.
 */
public sealed interface Subscription extends AutoCloseable permits ChangeFeed {
    /**
     * Waits until the listener has heard of every change that was made before this call. Called by the listener itself,
     * it returns at once.
     *
     * @throws ShardleafException if the listener has missed a change
     */
    void flush();

    /**
     * Takes no more changes, and waits until the listener has heard of the earlier ones. Called by the listener itself,
     * it drops those. Closing again does nothing.
     */
    @Override
    void close();
}
