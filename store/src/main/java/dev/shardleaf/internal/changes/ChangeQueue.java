package dev.shardleaf.internal.changes;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries changes from the writers of a table to the thread of one listener, in chunks. Thread-safe.
 *
 * <p>Writers add with the store's locks held, so adding never waits for the listener, and the queue has no bound: past its
 * heap budget it spills chunks to off-heap memory. {@link Backpressure} keeps it short.
 *
 * <p>The queue's monitor guards the open chunk, and makes the writers a single producer of full chunks. The monitor of
 * {@code full} makes the listener, and whoever abandons the queue, a single consumer; it is taken second. They are monitors
 * because entering one needs no heap, and no one waits inside them.
 */
public final class ChangeQueue {
    private static final int CHUNK_BYTES = 60 << 10;

    /** Spilled chunks are larger, since each is an allocation from the system: this many make up the heap budget. */
    private static final int SPILLED_CHUNKS_PER_BUDGET = 5;

    /** Waking a thread costs a writer more than its write, so in a stream of changes the listener takes them at intervals. */
    private static final long LINGER_NANOS = 1_000_000;

    private static final long OUT_OF_HEAP_PAUSE_NANOS = 100_000_000;

    private final String tableName;
    private final long heapBytes;
    private final Thread listenerThread;
    private final Queue<ChangeChunk> full = new SpscUnboundedAtomicArrayQueue<>(16);

    /** Made in advance, for a failure when there is no heap to describe it. */
    private final ShardleafException outOfHeap;

    // Written under the queue's monitor.
    private ChangeChunk open = new ChangeChunk();
    volatile long addedRows;
    private volatile long addedBytes;
    private volatile boolean ended;
    private volatile boolean abandoned;
    private volatile @Nullable ShardleafException failure;

    // Written by the listener's thread, and reset by the writers.
    private volatile @Nullable ChangeChunk spare;
    private volatile boolean asleep;

    // Written by the listener's thread.
    volatile long heardBytes;

    public ChangeQueue(String tableName, long heapBytes, Thread listenerThread) {
        this.tableName = tableName;
        this.heapBytes = heapBytes;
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
            for (ChangeChunk chunk; (chunk = pollFull()) != null; ) {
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

    public boolean isAbandoned() {
        return abandoned;
    }

    public @Nullable ShardleafException failure() {
        return failure;
    }

    /** For the listener's thread: waits for the next chunk, and for the heap to hold it. Returns null at the end. */
    public @Nullable ChangeChunk take() {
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

    /** For the listener's thread: hands back a chunk that it has heard. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes it.
    void release(ChangeChunk chunk) {
        heardBytes += chunk.bytes();
        if (chunk.rows().array().length <= 4 * CHUNK_BYTES) {
            chunk.clear();
            spare = chunk;
        }
    }

    /** For the listener's thread: lets changes gather for a moment, unless there are plenty. An unpark ends that. */
    void linger() {
        if (full.isEmpty() && !ended) {
            pause(LINGER_NANOS);
        }
    }

    /** Returns the size of the chunks that the listener has not finished, on the heap and off it. */
    long queuedBytes() {
        return addedBytes - heardBytes;
    }

    private void handOverIfFull() {
        long spilledChunkBytes = heapBytes / SPILLED_CHUNKS_PER_BUDGET;
        if (open.bytes() < Math.min(CHUNK_BYTES, spilledChunkBytes)) {
            return;
        }
        if (queuedBytes() <= heapBytes) {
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

    private @Nullable ChangeChunk poll() {
        ChangeChunk chunk = pollFull();
        if (chunk != null) {
            return chunk;
        }
        synchronized (this) {
            chunk = pollFull(); // A writer may just have handed one over, and that comes before the open one.
            return chunk != null || open.bytes() == 0 ? chunk : replaceOpen();
        }
    }

    private @Nullable ChangeChunk pollFull() {
        synchronized (full) {
            return full.poll();
        }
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

    private ShardleafException loss(String why, @Nullable Throwable cause) {
        String message =
                "The listener of table '%s' has missed changes, and hears no more: %s. Scan the table and listen again."
                        .formatted(tableName, why);
        return cause == null ? new ShardleafException(message) : new ShardleafException(message, cause);
    }
}
