package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.RESERVATION;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A page's mutex among writers, which readers ignore. It may be held across user code, so waiters queue and park, and
 * each release wakes one. This is the three-state mutex of Drepper's "Futexes Are Tricky", with a table of queues as the futex.
 */
public final class Reservation {
    private static final int FREE = 0;
    private static final int HELD = 1;
    private static final int CONTENDED = 2;
    private static final int SPINS = 100;

    private static final int QUEUE_BITS = 8;

    /** The parked threads, shared out by their pages. Waking one allocates nothing, so a release cannot fail. */
    private static final WaitQueue[] QUEUES = new WaitQueue[1 << QUEUE_BITS];

    static {
        Arrays.setAll(QUEUES, unused -> new WaitQueue());
    }

    private static final class Waiter {
        final Thread thread = Thread.currentThread();
        final long page;
        volatile boolean queued;

        @Nullable
        Waiter next;

        Waiter(long page) {
            this.page = page;
        }
    }

    private static final class WaitQueue {
        private @Nullable Waiter first;
        private @Nullable Waiter last;

        synchronized void addIfContended(Waiter waiter) {
            if (MEMORY.getIntVolatile(waiter.page, RESERVATION) == CONTENDED) {
                waiter.next = null;
                waiter.queued = true;
                if (last == null) {
                    first = waiter;
                } else {
                    last.next = waiter;
                }
                last = waiter;
            }
        }

        synchronized void wakeOne(long page) {
            Waiter before = null;
            Waiter waiter = first;
            for (; waiter != null && waiter.page != page; waiter = waiter.next) {
                before = waiter;
            }
            if (waiter != null) {
                if (before == null) {
                    first = waiter.next;
                } else {
                    before.next = waiter.next;
                }
                last = waiter.next == null ? before : last;
                waiter.queued = false;
                LockSupport.unpark(waiter.thread);
            }
        }
    }

    private Reservation() {}

    public static boolean tryAcquire(long page) {
        return MEMORY.compareAndSetInt(page, RESERVATION, FREE, HELD);
    }

    /** Waits as long as it takes. An interrupt does not end the wait, and keeps its flag. */
    public static void acquire(long page) {
        if (!tryAcquire(page)) {
            acquireContended(page);
        }
    }

    public static void release(long page) {
        if (MEMORY.getAndSetInt(page, RESERVATION, FREE) == CONTENDED) {
            queueOf(page).wakeOne(page);
        }
    }

    private static void acquireContended(long page) {
        for (int spin = 0; spin < SPINS; spin++) {
            Thread.onSpinWait();
            if (MEMORY.getIntVolatile(page, RESERVATION) == FREE && tryAcquire(page)) {
                return;
            }
        }
        Waiter waiter = new Waiter(page);
        boolean interrupted = false;
        while (MEMORY.getAndSetInt(page, RESERVATION, CONTENDED) != FREE) {
            queueOf(page).addIfContended(waiter);
            while (waiter.queued) {
                LockSupport.park(waiter);
                interrupted |= Thread.interrupted();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static WaitQueue queueOf(long page) {
        return QUEUES[(int) ((page * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - QUEUE_BITS))];
    }
}
