package dev.shardleaf.durability.internal;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Group commit. One of the threads that want the log synced becomes the leader, and syncs everything that has been
 * appended, for all of them. Threads that arrive meanwhile wait, and one of them leads the next group.
 *
 * <p>It uses no lock, because waiting for a lock allocates. With a full heap, a leader could then fail to resign, and
 * leave the others waiting for ever.
 */
final class GroupSync {
    /** A node of the stack of threads that wait for the leader. */
    private static final class Waiter {
        final @Nullable Thread thread;
        final @Nullable Waiter next;
        volatile boolean woken;

        Waiter(@Nullable Thread thread, @Nullable Waiter next) {
            this.thread = thread;
            this.next = next;
        }
    }

    private final Waiter bottom = new Waiter(null, null);

    /** Null while no one leads. Otherwise the top of the stack, which ends with {@link #bottom}. */
    private final AtomicReference<@Nullable Waiter> waiters = new AtomicReference<>(bottom);

    private volatile long synced;

    GroupSync() {
        resign(0); // The first run of a method links its calls, which takes heap.
    }

    long synced() {
        return synced;
    }

    /**
     * Waits, and returns false once {@code target} appends are synced. Returns true if the caller has become the leader
     * instead, and must then call {@link #resign}.
     */
    boolean lead(long target) {
        while (synced < target) {
            Waiter top = waiters.get();
            Waiter own = top == null ? bottom : new Waiter(Thread.currentThread(), top);
            if (waiters.compareAndSet(top, own)) {
                if (top == null) {
                    return true;
                }
                awaitWaking(own);
            }
        }
        return false;
    }

    /** Waits until the caller is the leader, however much is synced. */
    void leadAnyway() {
        lead(Long.MAX_VALUE);
    }

    /**
     * Records how many appends are synced, and lets another thread lead. It neither allocates nor waits, and so cannot
     * fail.
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the leader writes it.
    void resign(long reached) {
        synced = Math.max(synced, reached);
        for (Waiter waiter = waiters.getAndSet(null); waiter != null; waiter = waiter.next) {
            waiter.woken = true;
            LockSupport.unpark(waiter.thread);
        }
    }

    private void awaitWaking(Waiter own) {
        boolean interrupted = false;
        while (!own.woken) {
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
