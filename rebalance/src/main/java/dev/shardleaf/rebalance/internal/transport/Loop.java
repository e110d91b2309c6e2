package dev.shardleaf.rebalance.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardleaf.core.internal.alert.Alerts;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that runs a {@link Machine}. With netty it also does the socket work, so no bytes pass between
 * threads.
 */
public abstract class Loop implements Scheduler, ThreadFactory {
    private static final int STOP_SECONDS = 30;

    private final String name;
    private final long origin = System.nanoTime();
    private final AtomicBoolean pollQueued = new AtomicBoolean();
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final Runnable poll = reporting(this::poll);
    private final Runnable ring = reporting(this::ring);
    private final Set<Thread> closers = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Thread thread;
    private @Nullable Machine machine;
    private @Nullable Future<?> alarm;
    private long alarmAt;

    Loop(String name) {
        this.name = name;
    }

    /** A loop for a machine whose every transport is a {@link ChannelTransport}. */
    public static Loop withoutNetty(String name) {
        return new Plain(name);
    }

    /** A loop that dials suppliers. It loads netty only for TLS. */
    public static Loop forDialing(String name, @Nullable SSLContext tls) {
        return tls == null ? withoutNetty(name) : NettyLoop.withTls(name, tls);
    }

    /** Returns a way to reach a supplier from this loop. */
    public abstract Dialer dialer(InetSocketAddress address);

    abstract ScheduledExecutorService executor();

    abstract void shutDown();

    /** The executor calls this for its one thread. */
    @Override
    public final Thread newThread(Runnable task) {
        Thread created = daemon(name, task);
        thread = created;
        return created;
    }

    static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Closes a transport on a thread of its own, which {@link #stop} waits for. */
    final void startCloser(Runnable close) {
        closers.removeIf(closer -> !closer.isAlive());
        Thread closer = daemon("shardleaf-channel-closer", close);
        closer.start();
        closers.add(closer);
    }

    public final void start(Machine machine) {
        execute(() -> {
            this.machine = machine;
            poll();
        });
    }

    /** Runs the task on the loop's thread. Returns false if the loop has stopped. */
    public final boolean execute(Runnable task) {
        return submit(reporting(task));
    }

    /** An executor would keep a task's failure in a future that no one reads. */
    private Runnable reporting(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (Throwable e) {
                Alerts.TRANSFER.error("A task of thread " + name + " failed. This is a bug: please report it.", e);
            }
        };
    }

    private boolean submit(Runnable task) {
        try {
            executor().execute(task);
            return true;
        } catch (RejectedExecutionException stopped) {
            return false;
        }
    }

    @Override
    public final long nanos() {
        return System.nanoTime() - origin;
    }

    @Override
    public final void wake() {
        if (!pollQueued.getAndSet(true)) {
            submit(poll);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A machine reports its own failures.
    private void poll() {
        pollQueued.set(false);
        if (machine == null) {
            return;
        }
        long delay = machine.poll();
        if (delay > 0) {
            setAlarm(delay);
        } else if (!pollQueued.getAndSet(true)) {
            // Netty reads its sockets before it runs a scheduled task, but not between tasks that queue each other.
            executor().schedule(poll, 0, NANOSECONDS);
        }
    }

    private void setAlarm(long delay) {
        long at = nanos() + delay;
        if (alarm == null || at < alarmAt) {
            cancelAlarm();
            alarmAt = at;
            alarm = executor().schedule(ring, delay, NANOSECONDS);
        }
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
            alarm = null;
        }
    }

    private void ring() {
        alarm = null;
        poll();
    }

    /** Closes the machine and ends the thread, without waiting for either. */
    public final void stopSoon() {
        if (!stopping.getAndSet(true)) {
            execute(this::closeMachine);
        }
    }

    private void closeMachine() {
        try {
            if (machine != null) {
                machine.close();
            }
        } finally {
            machine = null;
            cancelAlarm();
            shutDown();
        }
    }

    /** Closes the machine and ends the thread. Waits for that and for the last bytes to drain, unless it is the thread that calls. */
    public final void stop() {
        stopSoon();
        if (Thread.currentThread() == thread) {
            return;
        }
        boolean interrupted = Thread.interrupted(); // A cancelled caller still needs its partitions settled.
        try {
            executor().awaitTermination(STOP_SECONDS, SECONDS);
            long giveUpAt = nanos() + MILLISECONDS.toNanos(2L * Transport.LINGER_MILLIS);
            for (Thread closer : closers) {
                NANOSECONDS.timedJoin(closer, giveUpAt - nanos());
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class Plain extends Loop {
        private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1, this);

        Plain(String name) {
            super(name);
            executor.setRemoveOnCancelPolicy(true);
        }

        @Override
        public Dialer dialer(InetSocketAddress address) {
            return ChannelTransport.dialer(this, address);
        }

        @Override
        ScheduledExecutorService executor() {
            return executor;
        }

        @Override
        void shutDown() {
            executor.shutdown();
        }
    }
}
