package dev.shardleaf.internal.threads;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A daemon thread that runs one task at intervals. While the task fails, the delay doubles up to a maximum. The first failure
 * is logged, and so is the first success after it.
 *
 * <p>Agrona's {@code AgentRunner} does not fit: an interrupt ends its thread, closing it may interrupt a file operation, and
 * its static {@code TOMBSTONE} thread keeps the context class loader of whoever used it first.
 */
public final class Chore {
    private final Thread thread;
    private final String what;
    private final Alerts alerts;
    private final Runnable work;
    private final long intervalNanos;
    private final long maxDelayNanos;
    private volatile boolean stopped;
    private volatile boolean wanted;

    /** The thread is {@code shardleaf-NAME}. {@code what} describes the task for the log, as in "Could not WHAT". */
    public Chore(String name, String what, Alerts alerts, Duration interval, Duration maxDelay, Runnable work) {
        this.what = what;
        this.alerts = alerts;
        this.work = work;
        this.intervalNanos = interval.toNanos();
        this.maxDelayNanos = maxDelay.toNanos();
        this.thread = new StoreThread(name, this::run);
    }

    public void start() {
        thread.start();
    }

    /** Has the work done now, unless it failed last time. */
    public void wake() {
        if (!wanted) {
            wanted = true;
            LockSupport.unpark(thread);
        }
    }

    /** Waits for any work in progress. The wait is not interruptible. */
    public void stop() {
        stopped = true;
        LockSupport.unpark(thread);
        Threads.join(thread);
    }

    private void run() {
        boolean failing = false;
        long due = System.nanoTime() + intervalNanos;
        for (long delay = intervalNanos; sleepUntil(due, failing); ) {
            long started = System.nanoTime();
            try {
                wanted = false;
                work.run();
                if (failing) {
                    alerts.info("Can " + what + " again.");
                }
                failing = false;
                delay = intervalNanos;
                due = started + delay;
            } catch (Throwable e) {
                if (!failing) {
                    report(e);
                }
                failing = true;
                delay = Math.min(2 * delay, maxDelayNanos);
                due = System.nanoTime() + delay;
            }
        }
    }

    private boolean sleepUntil(long due, boolean failing) {
        while (!stopped && (failing || !wanted) && due - System.nanoTime() > 0) {
            Thread.interrupted(); // An interrupt would end every park at once.
            LockSupport.parkNanos(due - System.nanoTime());
        }
        return !stopped;
    }

    private void report(Throwable cause) {
        try {
            alerts.warn(
                    "Could not " + what + ", and will keep trying: " + cause.getMessage(),
                    cause instanceof DiskException ? null : cause);
        } catch (OutOfMemoryError e) {
            // The thread must live to try again.
        }
    }
}
