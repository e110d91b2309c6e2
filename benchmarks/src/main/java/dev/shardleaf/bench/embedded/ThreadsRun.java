package dev.shardleaf.bench.embedded;

import static dev.shardleaf.bench.embedded.KeyValueStore.VALUE_BYTES;

import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.harness.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Two threads against one, on one partition. Two baselines that share nothing writable show the most that the machine
 * allows. One thread and two take turns in short slices, so both see the same table and the same noise.
 */
final class ThreadsRun {
    private static final List<Integer> THREAD_COUNTS = List.of(1, 2);
    private static final int SLICES = 4;
    private static final int OVERWRITTEN = Values.LOADED + 1;
    private static final int CHAIN_LINKS = 1 << 26; // 256 MiB, well past any cache.

    /** In the order of running: reads expect the values that were loaded. */
    enum Work {
        GET("`get`", 80_000),
        OVERWRITE("`put`, overwriting", 80_000),
        PUT_NEW("`put`, new keys", 60_000),
        ARITHMETIC("Baseline: arithmetic", 10_000_000),
        RANDOM_READS("Baseline: dependent random reads", 300_000);

        final String title;
        final int operationsPerSlice;

        Work(String title, int operationsPerSlice) {
            this.title = title;
            this.operationsPerSlice = operationsPerSlice;
        }

        String figure(int threads) {
            return this + " " + threads;
        }
    }

    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private final Table<Long, byte[]> table;
    private final int entries;
    private final int[] chain = new int[CHAIN_LINKS];
    private long nextDraw;

    private ThreadsRun(int entries) {
        this.entries = entries;
        table = ShardleafStore.loadedTable(entries);
        for (int link = 0; link < CHAIN_LINKS; link++) {
            // A linear congruential step of full period, so that the chain is one cycle through every link.
            chain[link] = (link * 1_664_525 + 1_013_904_223) & (CHAIN_LINKS - 1);
        }
    }

    /** Takes the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> Forked.report(new ThreadsRun(Integer.parseInt(args[0])).measure()));
    }

    /** Returns elapsed nanoseconds over the operations of all threads, for each work and thread count. */
    private Map<String, Double> measure() throws InterruptedException, ExecutionException {
        var figures = new HashMap<String, Double>();
        for (Work work : Work.values()) {
            // The compiler needs a core as well, so it must be done before two threads are timed.
            timeSlice(work, 2);
            timeSlice(work, 1);
            for (int slice = 0; slice < SLICES; slice++) {
                for (int threads : Turns.of(THREAD_COUNTS, slice)) {
                    figures.merge(work.figure(threads), timeSlice(work, threads) / SLICES, Double::sum);
                }
            }
        }
        return figures;
    }

    private double timeSlice(Work work, int threads) throws InterruptedException, ExecutionException {
        long sliceStart = nextDraw;
        var tasks = new ArrayList<Callable<Long>>();
        for (int thread = 0; thread < threads; thread++) {
            long from = nextDraw;
            nextDraw += work.operationsPerSlice;
            tasks.add(() -> perform(work, from, from + work.operationsPerSlice));
        }
        long start = System.nanoTime();
        for (Future<Long> task : pool.invokeAll(tasks)) {
            task.get();
        }
        double nanosEach = (System.nanoTime() - start) / (double) (nextDraw - sliceStart);
        if (work == Work.OVERWRITE || work == Work.PUT_NEW) {
            for (long draw = sliceStart; draw < nextDraw; draw += 10) {
                read(keyOf(work, draw), OVERWRITTEN);
            }
        }
        return nanosEach;
    }

    /** Returns a number that depends on all of a baseline's steps, so that the compiler cannot drop them. */
    private long perform(Work work, long from, long to) {
        return switch (work) {
            case GET -> readEach(from, to);
            case OVERWRITE, PUT_NEW -> putEach(work, from, to);
            case ARITHMETIC -> mix(from, to);
            case RANDOM_READS -> followChain(from, to);
        };
    }

    private long readEach(long from, long to) {
        for (long draw = from; draw < to; draw++) {
            read(keyOf(Work.GET, draw), Values.LOADED);
        }
        return to;
    }

    private long putEach(Work work, long from, long to) {
        byte[] value = new byte[VALUE_BYTES];
        for (long draw = from; draw < to; draw++) {
            long key = keyOf(work, draw);
            table.put(key, Values.fill(value, key, OVERWRITTEN));
        }
        return to;
    }

    private static long mix(long from, long to) {
        long bits = from;
        for (long draw = from; draw < to; draw++) {
            bits = Keys.at(bits + draw);
        }
        return bits;
    }

    private long followChain(long from, long to) {
        int link = Keys.pick(from, CHAIN_LINKS);
        for (long draw = from; draw < to; draw++) {
            link = chain[link];
        }
        return link;
    }

    private long keyOf(Work work, long draw) {
        return Keys.at(work == Work.PUT_NEW ? entries + draw : Keys.pick(draw, entries));
    }

    private void read(long key, int version) {
        Values.check(table.get(key), VALUE_BYTES, key, version);
    }
}
