package dev.shardleaf.internal.changes;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.internal.threads.StoreThread;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries changes from the writers of a table to the thread of one listener, in chunks. Thread-safe.
 *
 * <p>Writers add with the store's locks held, so adding never waits for the listener, and the queue has no bound: past its
 * heap budget it spills chunks to off-heap memory. To keep it short, writers {@link #pace} themselves before they take any lock.
 *
 * <p>That and {@link #flush} are the only waits for a listener. The caller must hold no lock of the store, since the listener may
 * need any of them. A wait lasts only while the listener makes progress, or itself waits for a thread that can. Otherwise the
 * waiter fails the queue. Waits are not interruptible, and keep the thread's flag.
 *
 * <p>The queue's monitor guards the chunks, and the listener enters it once for each. It is a monitor because entering one needs
 * no heap, and no one waits inside it.
 */
public final class ChangeQueue {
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

    private static final int CHUNK_BYTES = 60 << 10;

    /** Spilled chunks are larger, since each is an allocation from the system: this many make up the heap budget. */
    private static final int SPILLED_CHUNKS_PER_BUDGET = 5;

    /** Waking a thread costs a writer more than its write, so in a stream of changes the listener takes them at intervals. */
    private static final long LINGER_NANOS = 1_000_000;

    private static final long OUT_OF_HEAP_PAUSE_NANOS = 100_000_000;

    /** How often a waiting thread of the store looks whether the listener has begun to wait for it. */
    private static final long DEADLOCK_CHECK_NANOS = 5_000_000;

    private final String tableName;
    private final Limits limits;
    private final StoreThread listenerThread;
    private final Queue<ChangeChunk> full = new SpscUnboundedAtomicArrayQueue<>(16);

    /** Made in advance, for a failure when there is no heap to describe it. */
    private final ShardleafException outOfHeap;

    // Written under the queue's monitor.
    private ChangeChunk open = new ChangeChunk();
    private volatile long addedRows;
    private volatile long addedBytes;
    private volatile boolean ended;
    private volatile boolean abandoned;
    private volatile @Nullable ShardleafException failure;

    // Written by the listener's thread, and reset by the writers.
    private volatile @Nullable ChangeChunk spare;
    private volatile boolean asleep;

    // Written by the listener's thread.
    private volatile long heardBytes;
    private final AtomicLong heardRows = new AtomicLong();

    private final ReentrantLock waitLock = new ReentrantLock();
    private final Condition chunkHeard = waitLock.newCondition();

    // Written under the lock for waits.
    private volatile int waiters;
    private long lastProgress = -1;
    private long lastProgressNanos;

    public ChangeQueue(String tableName, Limits limits, StoreThread listenerThread) {
        this.tableName = tableName;
        this.limits = limits;
        this.listenerThread = listenerThread;
        this.outOfHeap = loss("the heap was full", null);
    }

    /** Appends the first row of a list, after that of {@code replaced} if given. Returns false if the queue has ended. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the monitor.
    public synchronized boolean add(ChangeChunk.Kind kind, int partition, @Nullable RowList replaced, RowList row) {
        if (ended) {
            return false;
        }
        try {
            long bytesBefore = open.bytes();
            if (replaced != null) {
                open.add(ChangeChunk.Kind.REPLACED, partition, replaced);
            }
            open.add(kind, partition, row);
            addedRows += replaced != null ? 2 : 1;
            addedBytes += open.bytes() - bytesBefore;
            handOverIfFull();
        } catch (OutOfMemoryError e) {
            fail("there was no memory to queue a change", e);
        }
        if (asleep) {
            asleep = false;
            LockSupport.unpark(listenerThread);
        }
        return true;
    }

    /** Takes no more rows. Those that it has are still delivered, unless they are to be abandoned. */
    public synchronized void end(boolean abandon) {
        ended = true;
        if (abandon) {
            abandoned = true;
            open.clear();
            for (ChangeChunk chunk; (chunk = full.poll()) != null; ) {
                chunk.free();
            }
        }
        LockSupport.unpark(listenerThread);
    }

    /** Abandons the queue because the listener must miss a change, and logs that once. It needs no heap. */
    public void fail(String why, @Nullable Throwable cause) {
        ShardleafException loss;
        try {
            loss = loss(why, cause);
        } catch (OutOfMemoryError e) {
            loss = outOfHeap;
        }
        synchronized (this) {
            if (abandoned) {
                return;
            }
            failure = loss;
            end(true);
        }
        Alerts.STORE.error(String.valueOf(loss.getMessage()), cause);
    }

    public boolean hasEnded() {
        return ended;
    }

    public @Nullable ShardleafException failure() {
        return failure;
    }

    public boolean isBehind() {
        return queuedBytes() > limits.pacedBytes() && !ended;
    }

    /** Waits while the listener is behind, for at most so long. A thread that the listener waits for goes on at once. */
    public void pace(long maxNanos) {
        awaitWhile(() -> isBehind() && !listenerThread.waitsForCaller(), maxNanos);
    }

    /**
     * Waits until the listener has heard of all that has been added, and returns false if the queue is abandoned instead. The
     * listener itself does not wait.
     */
    public boolean flush() {
        long wanted = addedRows;
        awaitWhile(() -> heardRows.get() < wanted, Long.MAX_VALUE);
        return !abandoned;
    }

    /** For the listener's thread: hands over each row, until the queue has ended and is empty or abandoned. */
    public void drain(ObjIntConsumer<ChangeChunk> listener) {
        for (ChangeChunk chunk; (chunk = take()) != null; release(chunk)) {
            for (int row = 0; row < chunk.rows().size() && !abandoned; row++) {
                listener.accept(chunk, row);
                heardRows.lazySet(heardRows.get() + 1);
            }
        }
        wakeWaiters();
    }

    /** Waits for the next chunk, and for the heap to hold it. Returns null at the end. */
    private @Nullable ChangeChunk take() {
        ChangeChunk chunk = null;
        while (!abandoned) {
            try {
                boolean wasEnded = ended;
                chunk = chunk != null ? chunk : poll();
                if (chunk != null) {
                    chunk.load();
                    return chunk;
                }
                if (wasEnded) {
                    return null;
                }
                sleepWhileEmpty();
            } catch (OutOfMemoryError e) {
                pause(OUT_OF_HEAP_PAUSE_NANOS);
            }
        }
        if (chunk != null) {
            chunk.free();
        }
        return null;
    }

    /** Keeps a chunk that was heard for reuse, and wakes the waiters. With none, it lets changes gather, unless there are plenty. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the listener's thread writes it.
    private void release(ChangeChunk chunk) {
        heardBytes += chunk.bytes();
        if (chunk.rows().array().length <= 4 * CHUNK_BYTES) {
            chunk.clear();
            spare = chunk;
        }
        if (waiters > 0) {
            wakeWaiters();
        } else if (full.isEmpty() && !ended) {
            pause(LINGER_NANOS);
        }
    }

    /** Returns the size of the chunks that the listener has not finished, on the heap and off it. */
    private long queuedBytes() {
        return addedBytes - heardBytes;
    }

    private void handOverIfFull() {
        long spilledChunkBytes = limits.heapBytes() / SPILLED_CHUNKS_PER_BUDGET;
        if (open.bytes() < Math.min(CHUNK_BYTES, spilledChunkBytes)) {
            return;
        }
        if (queuedBytes() <= limits.heapBytes()) {
            full.add(replaceOpen());
        } else if (open.bytes() >= spilledChunkBytes) {
            ChangeChunk spilled = open.spill();
            open.clear();
            try {
                full.add(spilled);
            } catch (OutOfMemoryError e) {
                spilled.free();
                throw e;
            }
        }
    }

    private ChangeChunk replaceOpen() {
        ChangeChunk old = open;
        ChangeChunk reused = spare;
        open = reused != null ? reused : new ChangeChunk();
        spare = null;
        return old;
    }

    private synchronized @Nullable ChangeChunk poll() {
        ChangeChunk chunk = full.poll();
        return chunk != null || open.bytes() == 0 ? chunk : replaceOpen();
    }

    private void sleepWhileEmpty() {
        asleep = true; // A writer counts its bytes before it reads this, so one of the two sees the other.
        if (queuedBytes() == 0 && !ended) {
            Thread.interrupted();
            LockSupport.park(this);
        }
        asleep = false;
    }

    private static void pause(long nanos) {
        Thread.interrupted(); // The thread ends with the queue, not on an interrupt, which would cut every park short.
        LockSupport.parkNanos(nanos);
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
        waitLock.lock();
        try {
            waiters++;
            StoreThread.beginWait(listenerThread);
            LockSupport.unpark(listenerThread); // It may be lingering.
            while (true) {
                // Read first: it is then a count from a time when the listener had work, not one that it may idle at.
                long progress = heardRows.get() + heardBytes;
                long leftNanos = maxNanos - (System.nanoTime() - started);
                if (leftNanos <= 0 || abandoned || !waiting.getAsBoolean()) {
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
            waitLock.unlock();
            StoreThread.endWait();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (stuck) {
            long millis = limits.patience().toMillis();
            fail("it finished no change in %,d ms, while others waited".formatted(millis), null);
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

    /** Has the waiters look at the queue again. It needs no heap. */
    private void wakeWaiters() {
        Threads.lockWithoutHeap(waitLock);
        chunkHeard.signalAll();
        waitLock.unlock();
    }

    private ShardleafException loss(String why, @Nullable Throwable cause) {
        String message =
                "The listener of table '%s' has missed changes, and hears no more: %s. Scan the table and listen again."
                        .formatted(tableName, why);
        return cause == null ? new ShardleafException(message) : new ShardleafException(message, cause);
    }
}
