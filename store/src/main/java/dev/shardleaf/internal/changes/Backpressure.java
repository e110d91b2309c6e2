package dev.shardleaf.internal.changes;

import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.internal.threads.StoreThread;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * The one place where a thread waits for a listener. The caller must hold no lock of the store, since the listener may need
 * any of them. Thread-safe.
 *
 * <p>A wait lasts only while the listener makes progress, or itself waits for a thread that can. Otherwise the waiter
 * fails the listener's queue. Waits are not interruptible, and keep the thread's flag.
 */
public final class Backpressure {
    /**
     * How far a listener may fall behind.
     *
     * @param pacedBytes when more than this is queued, writers wait before they begin
     * @param heapBytes when more than this is queued, further changes are kept off the heap
     * @param patience how long one change may take while someone waits
     */
    public record Limits(long pacedBytes, long heapBytes, Duration patience) {
        public static final Limits DEFAULT = new Limits(4 << 20, 8 << 20, Duration.ofSeconds(10));
    }

    /** How often a waiting thread of the store looks whether the listener has begun to wait for it. */
    private static final long DEADLOCK_CHECK_NANOS = 5_000_000;

    private final ChangeQueue queue;
    private final Limits limits;
    private final StoreThread listenerThread;
    private final AtomicLong heardRows = new AtomicLong();
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition chunkHeard = lock.newCondition();

    // Written under the lock.
    private volatile int waiters;
    private long lastProgress = -1;
    private long lastProgressNanos;

    public Backpressure(ChangeQueue queue, Limits limits, StoreThread listenerThread) {
        this.queue = queue;
        this.limits = limits;
        this.listenerThread = listenerThread;
    }

    public boolean isBehind() {
        return queue.queuedBytes() > limits.pacedBytes() && !queue.hasEnded();
    }

    /** Waits while the listener is behind, for at most so long. A thread that the listener waits for goes on at once. */
    public void pace(long maxNanos) {
        awaitWhile(() -> isBehind() && !listenerThread.waitsForCaller(), maxNanos);
    }

    /** Waits until the listener has heard of all that has been added, or is given up. The listener itself does not wait. */
    public void flush() {
        long wanted = queue.addedRows;
        awaitWhile(() -> heardRows.get() < wanted, Long.MAX_VALUE);
    }

    /** For the listener's thread: counts one more row as heard. */
    public void rowHeard() {
        heardRows.lazySet(heardRows.get() + 1);
    }

    /** For the listener's thread: hands back a chunk, and wakes the waiters or, with none, lets more changes gather. */
    public void chunkHeard(ChangeChunk chunk) {
        queue.release(chunk);
        if (waiters > 0) {
            wakeWaiters();
        } else {
            queue.linger();
        }
    }

    /** Has the waiters look at the queue again. It needs no heap. */
    public void wakeWaiters() {
        Threads.lockWithoutHeap(lock);
        chunkHeard.signalAll();
        lock.unlock();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private void awaitWhile(BooleanSupplier waiting, long maxNanos) {
        if (Thread.currentThread() == listenerThread) {
            return;
        }
        long checkNanos = StoreThread.isCurrent()
                ? DEADLOCK_CHECK_NANOS
                : limits.patience().toNanos() / 16;
        long started = System.nanoTime();
        boolean interrupted = false;
        boolean stuck = false;
        lock.lock();
        try {
            waiters++;
            StoreThread.beginWait(listenerThread);
            LockSupport.unpark(listenerThread); // It may be lingering.
            while (true) {
                // Read first: it is then a count from a time when the listener had work, not one that it may idle at.
                long progress = heardRows.get() + queue.heardBytes;
                long leftNanos = maxNanos - (System.nanoTime() - started);
                if (leftNanos <= 0 || queue.isAbandoned() || !waiting.getAsBoolean()) {
                    break;
                }
                stuck = isStuckAt(progress);
                if (stuck) {
                    break;
                }
                try {
                    chunkHeard.awaitNanos(Math.min(checkNanos, leftNanos));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            waiters--;
            lock.unlock();
            StoreThread.endWait();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (stuck) {
            long millis = limits.patience().toMillis();
            queue.fail("it finished no change in %,d ms, while others waited".formatted(millis), null);
            wakeWaiters();
        }
    }

    /** The clock runs on from one wait to the next, so that many short waits also find a listener that is stuck. */
    private boolean isStuckAt(long progress) {
        if (progress != lastProgress || listenerThread.isHeldUp()) {
            lastProgress = progress;
            lastProgressNanos = System.nanoTime();
        }
        return System.nanoTime() - lastProgressNanos > limits.patience().toNanos();
    }
}
