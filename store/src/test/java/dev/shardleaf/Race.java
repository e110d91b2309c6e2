package dev.shardleaf;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs tasks on threads of their own, and rethrows the first failure. */
public final class Race {
    private final List<Future<?>> workers = new ArrayList<>();
    private final List<Future<?>> watchers = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    /** Runs a task once on each of {@code count} threads, given its number. */
    public Race workers(int count, IntConsumer task) {
        IntStream.range(0, count).forEach(number -> workers.add(threads.submit(() -> task.accept(number))));
        return this;
    }

    /** Repeats a task until the workers, which have all been added, have finished. */
    Race meanwhile(Runnable task) {
        watchers.add(threads.submit(() -> {
            do {
                task.run();
            } while (!workers.stream().allMatch(Future::isDone));
        }));
        return this;
    }

    public void finish() throws Exception {
        try {
            for (Future<?> task :
                    Stream.concat(workers.stream(), watchers.stream()).toList()) {
                task.get(2, TimeUnit.MINUTES);
            }
        } finally {
            threads.shutdown();
        }
    }
}
