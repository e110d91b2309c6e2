package dev.shardleaf.internal.threads;

import dev.shardleaf.core.internal.sync.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one piece of work on several threads, the caller's among them, and waits for all. It is used once. */
public final class Crew {
    /** One thread runs for each this much heap, which is ample for its buffers. So a small heap gets fewer threads. */
    private static final long HEAP_BYTES_PER_THREAD = 24 << 20;

    private static final class Helper extends Thread {
        private final Thread chief = chief();

        Helper(Runnable work) {
            super(work, "shardleaf-worker");
            setDaemon(true);
        }
    }

    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** Throws the first failure, once every thread has ended. The wait is not interruptible. */
    public void run(int threads, Runnable work) {
        Runnable guarded = () -> {
            try {
                work.run();
            } catch (Throwable e) {
                fail(e);
            }
        };
        List<Thread> helpers =
                start(Math.min(threads, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_THREAD) - 1, guarded);
        guarded.run();
        helpers.forEach(Threads::join);
        Throwable thrown = failure.get();
        if (thrown != null) {
            throw rethrow(thrown);
        }
    }

    /**
     * Works off a list of tasks. Each thread makes one worker, with its scratch, and gives it tasks until there are none or one has
     * failed.
     */
    public static <T> void forEach(int threads, List<T> tasks, Supplier<Consumer<T>> newWorker) {
        Queue<T> queue = new ConcurrentLinkedQueue<>(tasks);
        Crew crew = new Crew();
        crew.run(Math.min(threads, tasks.size()), () -> {
            Consumer<T> worker = newWorker.get();
            for (T task; !crew.hasFailed() && (task = queue.poll()) != null; ) {
                worker.accept(task);
            }
        });
    }

    /** On a crew's thread, returns the thread that called {@link #run}. On any other, returns that thread itself. */
    public static Thread chief() {
        return Thread.currentThread() instanceof Helper helper ? helper.chief : Thread.currentThread();
    }

    /** Returns whether any thread has failed, in which case the others should stop early. */
    public boolean hasFailed() {
        return failure.get() != null;
    }

    public void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    /**
     * Throws this as it is, even if it is checked, as one from a user's Kotlin or Scala may be. It never returns: the result is
     * only there for a caller to throw.
     */
    @SuppressWarnings("unchecked")
    public static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }

    private static List<Thread> start(long count, Runnable work) {
        List<Thread> helpers = new ArrayList<>();
        try {
            while (helpers.size() < count) {
                Thread helper = new Helper(work);
                helpers.add(helper);
                helper.start();
            }
        } catch (OutOfMemoryError noMoreThreads) {
            // The threads that did start do all the work.
        }
        return helpers;
    }
}
