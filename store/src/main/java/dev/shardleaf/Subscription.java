package dev.shardleaf;

import dev.shardleaf.internal.partition.ChangeFeed;

/**
 * A running {@link ChangeListener}, from {@link Table#listen}. Thread-safe. It ends when it is closed, its table is
 * dropped or its store is closed. In each case the listener is first told of the earlier changes.
 *
 * <p>Each subscription has a thread and a queue. Once the queue holds 4 MiB, writers of the table wait before they
 * begin, including {@link Table#clear} and a bulk load's commit. They hold no lock while they wait, and the wait is not
 * interruptible. The background thread leaves the table's expired rows for later. A transfer into the table stays
 * connected but requests no more rows, for any of its tables. Eviction and {@link Store#removeExpired} do not wait. A
 * listener that writes to such a table waits like any writer, unless the listener that is behind is itself, or is
 * waiting for it.
 *
 * <p>A write that has begun never waits, so the queue has no fixed bound. Beyond 8 MiB, changes are kept off the heap
 * and outside {@code maxMemory}, until they are delivered or the subscription fails. Each takes its row and 4 bytes,
 * and an overwrite also queues the old row. Allow for the largest write to the table, and for what the listener itself
 * writes to it.
 *
 * <p>The subscription fails if the listener finishes no change for 10 seconds while someone waits for it, or if there
 * is no memory to queue or decode a change. Time that the listener spends waiting for another listener or for a loader
 * does not count. Writers then continue, the listener gets {@link ChangeListener#onLoss}, and {@link #flush} throws.
 */
public sealed interface Subscription extends AutoCloseable permits ChangeFeed {
    /**
     * Waits until the listener has been told of every change that was made before this call. To include every row that
     * has expired, call {@link Store#removeExpired} first. If the listener itself calls this, it returns at once.
     *
     * @throws ShardleafException if the listener has missed a change
     */
    void flush();

    /**
     * Stops queueing changes, and waits until the listener has been told of the earlier ones. If the listener itself
     * calls this, those are discarded. Closing again does nothing.
     */
    @Override
    void close();
}
