package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.threads.Crew;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** An absent key whose value one thread is loading, and others may be waiting for. Thread-safe. */
public final class Miss {
    /** What each waiting thread waits for. Guarded by its monitor. */
    private static final Map<Thread, Miss> AWAITED = new HashMap<>();

    /** How many misses each thread has yet to end. */
    private static final Map<Thread, Integer> OWED = new ConcurrentHashMap<>();

    /** Holds the key as its only row. */
    public final RowBuffer key = new RowBuffer();

    public final int partition;

    /** The key's row, or none. Only the loading thread may use it before the miss has ended. */
    public final RowBuffer answer = new RowBuffer();

    private final Thread loader = Thread.currentThread();
    private final Semaphore ended = new Semaphore(0);
    private @Nullable Throwable failure;
    private volatile boolean isOvertaken;

    /** Creates a miss for the calling thread to load. */
    public Miss(RowList keys, int row, int partition) {
        key.addRemoval(keys, row);
        this.partition = partition;
    }

    /** Returns whether others may be waiting for the calling thread to end a load. */
    public static boolean isCallerLoading() {
        return OWED.containsKey(Thread.currentThread());
    }

    /** Returns whether a write has come since the load began, so that what it finds may be stale. */
    public boolean isOvertaken() {
        return isOvertaken;
    }

    /** Returns the {@link #answer} once there is one, or throws what the load threw. The wait is not interruptible. */
    public RowList await() {
        if (!hasEnded()) {
            beginWait();
            try {
                ended.acquireUninterruptibly();
                ended.release();
            } finally {
                synchronized (AWAITED) {
                    AWAITED.remove(Thread.currentThread());
                }
            }
        }
        if (failure != null) {
            throw Crew.rethrow(failure);
        }
        return answer;
    }

    /** Notes that the miss has been listed, and the calling thread has to end it. */
    public void begin() {
        OWED.merge(loader, 1, Integer::sum);
    }

    void overtake() {
        isOvertaken = true;
    }

    void end(@Nullable Throwable cause) {
        failure = cause;
        ended.release(Integer.MAX_VALUE);
        OWED.computeIfPresent(loader, (thread, count) -> count == 1 ? null : count - 1);
    }

    private boolean hasEnded() {
        return ended.availablePermits() > 0;
    }

    private void beginWait() {
        synchronized (AWAITED) {
            for (Miss next = this; next != null && !next.hasEnded(); next = AWAITED.get(next.loader)) {
                if (next.loader == Thread.currentThread()) {
                    throw new IllegalStateException(
                            "A loader has asked for a key that waits for that same load, so it would wait for ever."
                                    + " Let it read its own keys with no loader, or not at all.");
                }
            }
            AWAITED.put(Thread.currentThread(), this);
        }
    }
}
