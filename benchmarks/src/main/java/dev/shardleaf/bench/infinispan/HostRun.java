package dev.shardleaf.bench.infinispan;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.infinispan.Workload.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Measures one backing in a JVM of its own. */
public final class HostRun {
    static final String RESIDENT = "resident";
    static final String ACCOUNTED = "accounted";

    enum Part {
        SPEED,
        SPACE
    }

    private HostRun() {}

    /** Takes the part, the backing, the entries, the milliseconds for each call, and two directories. */
    public static void main(String[] args) {
        Forked.run(() -> {
            Backing backing = Backing.valueOf(args[1]);
            int entries = Integer.parseInt(args[2]);
            HostCache cache = Peers.open("InfinispanCache", HostCache.class, Path.of(args[4]));
            cache.start(backing, Path.of(args[5]));
            var workload = new Workload(cache, entries, backing != Backing.NOTHING);
            Forked.report(
                    switch (Part.valueOf(args[0])) {
                        case SPEED -> speed(workload, backing, entries, Duration.ofMillis(Long.parseLong(args[3])));
                        case SPACE -> space(workload, cache, entries);
                    });
        });
    }

    private static Map<String, Double> speed(Workload workload, Backing backing, int entries, Duration time) {
        workload.load(0, entries);
        Map<String, Double> figures = new HashMap<>();
        // Two passes warm up, and the third replaces their figures. A sync changes nothing about reads.
        for (int pass = 0; pass < 3; pass++) {
            for (Call call : Call.values()) {
                if (call.writes() || !backing.syncs()) {
                    figures.put(call.name(), nanosPerKey(workload, call, time));
                }
            }
        }
        workload.perform(Call.GET_ASYNC);
        return figures;
    }

    private static double nanosPerKey(Workload workload, Call call, Duration time) {
        long keys = 0;
        long start = System.nanoTime();
        do {
            keys += workload.perform(call);
        } while (System.nanoTime() - start < time.toNanos());
        return (System.nanoTime() - start) / (double) keys;
    }

    /** Growth is taken from a tenth of the load on, when the compiler has most of the memory that it will take. */
    private static Map<String, Double> space(Workload workload, HostCache cache, int entries) throws IOException {
        int first = entries / 10;
        workload.load(0, first);
        long before = residentBytes();
        workload.load(first, entries);
        double resident = (residentBytes() - before) / (double) (entries - first);
        workload.perform(Call.GET_ASYNC);
        return Map.of(RESIDENT, resident, ACCOUNTED, cache.accountedBytes() / (double) entries);
    }

    private static long residentBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
