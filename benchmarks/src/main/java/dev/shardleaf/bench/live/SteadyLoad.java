package dev.shardleaf.bench.live;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/** One thread that does an operation at a fixed rate, catches up when it has fallen behind, and times each call. */
final class SteadyLoad {
    private static final int MAX_SAMPLES = 1 << 20;
    private static final long NAP_NANOS = 1_000_000;

    private final long[] nanos = new long[MAX_SAMPLES];
    private final long startedAt = System.nanoTime();
    private final CompletableFuture<Long> operations;
    private volatile boolean stopped;

    /** The operation gets a number that differs from call to call, and from one load to the next. */
    SteadyLoad(int perSecond, LongConsumer operation) {
        operations = CompletableFuture.supplyAsync(() -> run(perSecond, operation), task -> new Thread(task).start());
    }

    private long run(int perSecond, LongConsumer operation) {
        long done = 0;
        while (!stopped) {
            long before = System.nanoTime();
            if (done > (before - startedAt) * 1e-9 * perSecond) {
                LockSupport.parkNanos(NAP_NANOS);
            } else {
                operation.accept(startedAt + done);
                nanos[(int) (done++ % MAX_SAMPLES)] = System.nanoTime() - before;
            }
        }
        return done;
    }

    /** Returns the rate that was reached, and percentiles of a call in nanoseconds. */
    Map<String, Double> stop() {
        stopped = true;
        long done = operations.join();
        double rate = done * 1e9 / (System.nanoTime() - startedAt);
        long[] sorted = Arrays.copyOf(nanos, (int) Math.min(done, MAX_SAMPLES));
        Arrays.sort(sorted);
        return Map.of(
                "rate", rate,
                "p50", percentile(sorted, 0.5),
                "p99", percentile(sorted, 0.99),
                "p99.9", percentile(sorted, 0.999));
    }

    static double percentile(long[] sorted, double share) {
        return (double) sorted[(int) Math.ceil(share * sorted.length) - 1];
    }
}
