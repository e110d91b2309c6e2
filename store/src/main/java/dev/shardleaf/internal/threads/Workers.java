package dev.shardleaf.internal.threads;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Works off a list of tasks on several threads. */
public final class Workers {
    private Workers() {}

    /** Each thread makes one worker, with its scratch, and gives it tasks until there are none or one has failed. */
    public static <T> void run(int threads, List<T> tasks, Supplier<Consumer<T>> newWorker) {
        Queue<T> queue = new ConcurrentLinkedQueue<>(tasks);
        Crew crew = new Crew();
        crew.run(Math.min(threads, tasks.size()), () -> {
            Consumer<T> worker = newWorker.get();
            for (T task; !crew.hasFailed() && (task = queue.poll()) != null; ) {
                worker.accept(task);
            }
        });
    }
}
