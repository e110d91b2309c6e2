package dev.shardleaf.internal.changes;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries rows from the writers of a table to the thread of one listener, in chunks. Thread-safe; its lock is the last in
 * the order. Whoever waits here waits only while the listener makes progress, and otherwise fails the queue.
 */
public final class ChangeQueue {
    /**
     * When writers wait.
     *
     * @param pacedBytes past this, before they take a lock
     * @param maxBytes past this, wherever they are
     * @param patience how long one change may take while someone waits
     */
    public record Limits(long pacedBytes, long maxBytes, Duration patience) {
        public static final Limits DEFAULT = new Limits(4 << 20, 64 << 20, Duration.ofSeconds(10));
    }

    /** What a row of the queue stands for. A put may follow the row that it replaced; the last two are no rows of the table. */
    public enum Kind {
        REPLACED,
        PUT,
        REMOVED,
        EXPIRED,
        EVICTED,
        CLEARED,
        RECEIVED
    }

    /** Rows in their order, each with its kind and partition. */
    public static final class Chunk {
        private final RowBuffer rows = new RowBuffer();
        private Kind[] kinds = new Kind[64];
        private int[] partitions = new int[64];

        public RowList rows() {
            return rows;
        }

        public Kind kind(int row) {
            return kinds[row];
        }

        public int partition(int row) {
            return partitions[row];
        }

        private long bytes() {
            return rows.bytes() + (long) BYTES_BESIDE_ROW * rows.size();
        }

        private void add(Kind kind, int partition, RowList row) {
            if (rows.size() == partitions.length) {
                kinds = Arrays.copyOf(kinds, 2 * rows.size());
                partitions = Arrays.copyOf(partitions, 2 * rows.size());
            }
            kinds[rows.size()] = kind;
            partitions[rows.size()] = partition;
            rows.add(row, 0);
        }
    }

    private static final int CHUNK_BYTES = 60 << 10;
    private static final int BYTES_BESIDE_ROW = 12;

    /** Waking a thread costs a writer more than its write, so in a stream of changes the listener takes them at intervals. */
    private static final long LINGER_NANOS = 1_000_000;

    private final String tableName;
    private final Limits limits;
    private final Thread listenerThread;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition filled = lock.newCondition();
    private final Condition awaited = lock.newCondition();
    private final Condition drained = lock.newCondition();
    private final AtomicLong heardRows = new AtomicLong();

    // Written under the lock.
    private final ArrayDeque<Chunk> chunks = new ArrayDeque<>();
    private @Nullable Chunk spare;
    private long addedRows;
    private int waiters;
    private volatile long bytes;
    private volatile boolean ended;
    private volatile boolean abandoned;
    private volatile @Nullable ShardleafException failure;

    public ChangeQueue(String tableName, Limits limits, Thread listenerThread) {
        this.tableName = tableName;
        this.limits = limits;
        this.listenerThread = listenerThread;
    }

    /** Appends the first row of a list, after that of {@code replaced} if given. Returns false if the queue has ended. */
    public boolean add(Kind kind, int partition, @Nullable RowList replaced, RowList row) {
        lock.lock();
        try {
            if (bytes > limits.maxBytes() && kind != Kind.CLEARED && kind != Kind.RECEIVED) {
                awaitRoom();
            }
            if (ended) {
                return false;
            }
            Chunk chunk = openChunk();
            if (replaced != null) {
                append(chunk, Kind.REPLACED, partition, replaced);
            }
            append(chunk, kind, partition, row);
            filled.signal();
            return true;
        } finally {
            lock.unlock();
        }
    }

    public boolean isBehind() {
        return bytes > limits.pacedBytes() && !ended;
    }

    /** Waits while the listener is behind. */
    public void pace() {
        awaitWhile(this::isBehind);
    }

    /** Waits until the listener has heard of all that has been added, or is given up. */
    public void flush() {
        lock.lock();
        try {
            long wanted = addedRows;
            awaitWhile(() -> heardRows.get() < wanted);
        } finally {
            lock.unlock();
        }
    }

    /** Takes no more rows. Those that it has are still delivered, unless they are to be abandoned. */
    public void end(boolean abandon) {
        lock.lock();
        try {
            ended = true;
            if (abandon) {
                abandoned = true;
                chunks.clear();
            }
            filled.signal();
            awaited.signal();
            drained.signalAll();
        } finally {
            lock.unlock();
        }
    }

    public boolean hasEnded() {
        return ended;
    }

    public boolean isAbandoned() {
        return abandoned;
    }

    /** Abandons the queue because the listener must miss a change, and says so once. */
    public void fail(String why, @Nullable Throwable cause) {
        String message =
                "The listener of table '%s' has missed changes, and hears no more: %s. Scan the table and listen again."
                        .formatted(tableName, why);
        lock.lock();
        try {
            if (abandoned) {
                return;
            }
            failure = cause == null ? new ShardleafException(message) : new ShardleafException(message, cause);
            end(true);
        } finally {
            lock.unlock();
        }
        Alerts.STORE.error(message, cause);
    }

    public @Nullable ShardleafException failure() {
        return failure;
    }

    /** For the listener's thread: hands back the last chunk, and waits for the next. Returns null at the end. */
    public @Nullable Chunk next(@Nullable Chunk last) {
        lock.lock();
        try {
            if (last != null) {
                countBytes(-last.bytes());
                last.rows.clearAndShrink(4 * CHUNK_BYTES);
                spare = last;
                drained.signalAll();
                if (chunks.size() <= 1 && waiters == 0 && !ended) {
                    linger();
                }
            }
            while (chunks.isEmpty() && !ended) {
                filled.awaitUninterruptibly();
            }
            return chunks.poll();
        } finally {
            lock.unlock();
        }
    }

    /** For the listener's thread: counts one more row as heard, and returns whether to go on. */
    public boolean advance() {
        heardRows.lazySet(heardRows.get() + 1);
        return !abandoned;
    }

    @SuppressWarnings("WaitNotInLoop") // Waking early does no harm.
    private void linger() {
        try {
            awaited.awaitNanos(LINGER_NANOS);
        } catch (InterruptedException e) {
            // Only the listener can have interrupted its thread, which ends with the queue and not before.
        }
    }

    private Chunk openChunk() {
        if (chunks.isEmpty() || chunks.getLast().bytes() >= CHUNK_BYTES) {
            chunks.add(spare != null ? spare : new Chunk());
            spare = null;
        }
        return chunks.getLast();
    }

    private void append(Chunk chunk, Kind kind, int partition, RowList row) {
        chunk.add(kind, partition, row);
        addedRows++;
        countBytes(row.rowBytes(0) + BYTES_BESIDE_ROW);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private void countBytes(long more) {
        bytes += more;
    }

    private void awaitRoom() {
        if (Thread.currentThread() == listenerThread && !ended) {
            fail("its own writes filled its queue", null);
        }
        awaitWhile(() -> bytes > limits.maxBytes() && !ended);
    }

    private void awaitWhile(BooleanSupplier waiting) {
        long patienceNanos = limits.patience().toNanos();
        boolean interrupted = false;
        lock.lock();
        try {
            waiters++;
            awaited.signal();
            long heard = heardRows.get();
            long since = System.nanoTime();
            while (waiting.getAsBoolean() && !abandoned && Thread.currentThread() != listenerThread) {
                if (heardRows.get() != heard) {
                    heard = heardRows.get();
                    since = System.nanoTime();
                } else if (System.nanoTime() - since > patienceNanos) {
                    fail(
                            "it finished no change in %,d ms, while others waited"
                                    .formatted(limits.patience().toMillis()),
                            null);
                    return;
                }
                try {
                    drained.awaitNanos(patienceNanos / 16);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            waiters--;
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
