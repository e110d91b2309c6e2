package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.RESERVATION;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * A page's mutex among writers, which readers ignore. It may be held across user code, so waiters queue and park, and
 * each release wakes one. This is the three-state mutex of Drepper's "Futexes Are Tricky", with a map as the futex.
 */
public final class Reservation {
    private static final int FREE = 0;
    private static final int HELD = 1;
    private static final int CONTENDED = 2;
    private static final int SPINS = 100;

    /** The parked threads of each page that has some. A queue is touched only inside the map's atomic methods. */
    private static final ConcurrentHashMap<Long, Queue<Waiter>> WAITERS = new ConcurrentHashMap<>();

    private static final class Waiter {
        final Thread thread = Thread.currentThread();
        volatile boolean queued;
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
            wakeOne(page);
        }
    }

    private static void acquireContended(long page) {
        for (int spin = 0; spin < SPINS; spin++) {
            Thread.onSpinWait();
            if (MEMORY.getIntVolatile(page, RESERVATION) == FREE && tryAcquire(page)) {
                return;
            }
        }
        Waiter waiter = new Waiter();
        boolean interrupted = false;
        while (MEMORY.getAndSetInt(page, RESERVATION, CONTENDED) != FREE) {
            enqueueIfContended(page, waiter);
            while (waiter.queued) {
                LockSupport.park(waiter);
                interrupted |= Thread.interrupted();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static void enqueueIfContended(long page, Waiter waiter) {
        WAITERS.compute(page, (key, queue) -> {
            if (MEMORY.getIntVolatile(page, RESERVATION) != CONTENDED) {
                return queue;
            }
            Queue<Waiter> joined = queue == null ? new ArrayDeque<>() : queue;
            joined.add(waiter);
            waiter.queued = true;
            return joined;
        });
    }

    private static void wakeOne(long page) {
        // Unlike computeIfPresent, compute locks an empty bin too, and so waits for a waiter that is just joining.
        WAITERS.compute(page, (key, queue) -> {
            if (queue == null) {
                return null;
            }
            Waiter first = queue.remove();
            first.queued = false;
            LockSupport.unpark(first.thread);
            return queue.isEmpty() ? null : queue;
        });
    }
}
