package dev.shardleaf.internal.load;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.internal.threads.StoreThread;
import dev.shardleaf.internal.write.WriteScope;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way to a table, in order: callers fill one buffer while the queue's thread writes the other.
 *
 * <p>The thread and the buffers come with the first row, and go when the queue has been idle for a moment. A buffer that
 * does not fill is written after that same moment. So an abandoned queue loses no row and keeps nothing.
 */
final class LoaderQueue {
    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Destination destination;
    private final long maxRowBytes;
    private final long fullAtBytes;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition due = lock.newCondition();
    private final Condition room = lock.newCondition();
    private final Condition progress = lock.newCondition();

    // Guarded by the lock. Rows are numbered in the order in which they were taken.
    private long taken;
    private long awaited;
    private long written;
    private long peakBytes;
    private boolean refusing;
    private boolean failed;
    private int directWrites;
    private volatile @Nullable StoreThread thread;

    /** Present while the thread is at work, and after a failure until its rows have been reported. */
    private @Nullable Buffers buffers;

    LoaderQueue(Destination destination, long budgetBytes) {
        long bufferBytes = budgetBytes / 2;
        this.destination = destination;
        this.maxRowBytes = bufferBytes / 4;
        this.fullAtBytes = bufferBytes - maxRowBytes; // Any row fits a buffer that is not full, so none can starve.
    }

    /** Takes a list's only row, or returns false if the queue takes no more. */
    boolean add(RowList row) {
        if (row.rowBytes(0) + Buffers.ROW_OVERHEAD_BYTES > maxRowBytes) {
            return writeDirectly(row);
        }
        lock.lock();
        try {
            return buffer(row);
        } finally {
            lock.unlock();
        }
    }

    void endGroup() {
        locked(() -> {
            if (buffers != null) {
                buffers.endGroup();
            }
        });
    }

    long currentBytes() {
        return readLocked(() -> buffers == null ? 0 : buffers.heapBytes());
    }

    long peakBytes() {
        return readLocked(() -> Math.max(peakBytes, buffers == null ? 0 : buffers.peakBytes(destination.table)));
    }

    /** Asks for the rows taken so far to be written now, although their buffer is not full. */
    void hurry() {
        locked(() -> {
            awaited = taken;
            due.signal();
        });
    }

    /** Waits until the rows taken so far are written, or the queue has failed. */
    void drain() {
        locked(() -> {
            hurry();
            for (long wanted = taken; written < wanted && !failed; ) {
                await(progress);
            }
        });
    }

    void refuseMore() {
        locked(() -> {
            refusing = true;
            due.signal();
            room.signalAll();
        });
    }

    /** After {@link #refuseMore}: waits for the thread to end, and hands over the keys that it left unwritten, once. */
    void finish(RowBuffer unwrittenKeys) {
        StoreThread last = thread;
        if (last != null) {
            StoreThread.beginWait(last);
            Threads.join(last);
            StoreThread.endWait();
        }
        locked(() -> {
            while (directWrites > 0) {
                progress.awaitUninterruptibly();
            }
            if (buffers != null) {
                buffers.addUnwritten(unwrittenKeys);
                dropBuffers();
            }
        });
    }

    private boolean buffer(RowList row) {
        boolean waited = false;
        while (!refusing && isFull()) {
            await(room);
            waited = true;
        }
        if (waited) {
            room.signal(); // Each waiter wakes the next: there may be far more of them than a buffer has room for.
        }
        if (refusing) {
            return false;
        }
        Buffers own = buffers == null ? startThread() : buffers;
        own.add(row);
        taken++;
        if (isFull()) {
            due.signal();
        }
        return true;
    }

    /** Writes a large row on its caller's thread, after those before it. The lock is free meanwhile, since a write may wait. */
    private boolean writeDirectly(RowList row) {
        lock.lock();
        try {
            drain();
            if (refusing) {
                return false;
            }
            directWrites++;
        } finally {
            lock.unlock();
        }
        try (WriteScope scope = WriteScope.borrow()) {
            scope.rows().add(row, 0);
            destination.write(scope);
            return true;
        } catch (Throwable e) {
            destination.fail(e); // As for any batch: how a loader fails must not depend on the size of a row.
            return false;
        } finally {
            Threads.lockWithoutHeap(lock);
            directWrites--;
            progress.signalAll();
            lock.unlock();
        }
    }

    /** Waits for the queue's thread. If the caller is a listener, that thread then does not wait for it in turn. */
    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private void await(Condition condition) {
        StoreThread.beginWait(thread);
        try {
            condition.awaitUninterruptibly();
        } finally {
            StoreThread.endWait();
        }
    }

    private boolean isFull() {
        return buffers != null && buffers.filledBytes() >= fullAtBytes;
    }

    private Buffers startThread() {
        Buffers fresh = new Buffers();
        StoreThread started = new StoreThread("loader-" + destination.table.name(), () -> writeUntilIdle(fresh));
        started.start();
        thread = started;
        buffers = fresh;
        return fresh;
    }

    private void writeUntilIdle(Buffers own) {
        try {
            while (takeNextBatch(own)) {
                destination.write(own.writing);
            }
        } catch (Throwable e) {
            boolean isFirst = destination.fail(e);
            Threads.lockWithoutHeap(lock); // The failure may be a full heap, and the waiters must hear of it.
            failed = true;
            refusing = true;
            room.signalAll();
            progress.signalAll();
            lock.unlock();
            if (isFirst) { // If the loader is never called again, nothing else tells of its rows.
                Alerts.STORE.warn(
                        "A loader of table '%s' has stopped with rows unwritten. Its close() throws, and lists them. %s"
                                .formatted(destination.table.name(), e));
            }
        }
    }

    /** Counts and clears the batch that was written, and swaps in the next. Returns false, and drops the buffers, if none came. */
    private boolean takeNextBatch(Buffers own) {
        lock.lock();
        try {
            written += own.writing.rows().size();
            own.writing.clear();
            progress.signalAll();
            linger();
            if (own.filledBytes() == 0) {
                dropBuffers();
                return false;
            }
            own.swap(destination.grouped, refusing || awaited > written ? 0 : maxRowBytes);
            room.signal();
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void linger() {
        try {
            for (long left = LINGER_NANOS; left > 0 && !refusing && awaited <= written && !isFull(); ) {
                left = due.awaitNanos(left);
            }
        } catch (InterruptedException e) {
            // The thread is ours, and has rows to write: an interrupt only cuts the wait short.
        }
    }

    private void dropBuffers() {
        peakBytes = peakBytes();
        buffers = null;
    }

    private long readLocked(LongSupplier figure) {
        lock.lock();
        try {
            return figure.getAsLong();
        } finally {
            lock.unlock();
        }
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
