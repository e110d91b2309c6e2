package dev.shardleaf.infinispan.example;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.commons.CacheException;

/** Threads that add, overwrite and remove entries without a pause, and remember what the cluster has acknowledged. */
final class Writers implements AutoCloseable {
    private static final int THREADS = 4;

    /** What each key must hold. One whose last write failed may hold anything, and is left out. */
    private final Map<String, Optional<String>> acknowledged = new ConcurrentHashMap<>();

    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();
    private final Cache<String, String> cache;
    private final List<Thread> threads;
    private volatile boolean stopped;

    Writers(Cache<String, String> cache) {
        this.cache = cache;
        threads = IntStream.range(0, THREADS)
                .mapToObj(writer -> new Thread(() -> run(writer)))
                .toList();
        threads.forEach(Thread::start);
    }

    long writes() {
        return writes.get();
    }

    long failures() {
        return failures.get();
    }

    Map<String, Optional<String>> acknowledged() {
        return acknowledged;
    }

    void stop() {
        stopped = true;
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        stop();
    }

    private void run(int writer) {
        SplittableRandom random = new SplittableRandom(writer);
        for (int step = 1; !stopped; step++) {
            int order = random.nextBoolean() ? random.nextInt(step) : step;
            boolean remove = order < step && random.nextInt(3) == 0;
            write("order-" + writer + "-" + order, remove ? Optional.empty() : Optional.of("written at step " + step));
        }
    }

    private void write(String key, Optional<String> value) {
        try {
            value.ifPresentOrElse(text -> cache.put(key, text), () -> cache.remove(key));
            acknowledged.put(key, value);
            writes.incrementAndGet();
        } catch (CacheException e) {
            acknowledged.remove(key);
            failures.incrementAndGet();
        }
    }
}
