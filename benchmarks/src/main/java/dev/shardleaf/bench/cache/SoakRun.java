package dev.shardleaf.bench.cache;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Resident;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Values;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Keeps a store at its cap with values and deadlines of all sizes, checks each value that it reads, and watches its memory. */
public final class SoakRun {
    private static final int SAMPLES = 6;
    private static final int REQUESTS_PER_MILLISECOND = 50;
    private static final int KEY_BITS = 24;
    private static final int PHASE_SECONDS = 45;

    /** In each phase, lengths are spread evenly in their logarithm up to one of these. */
    private static final List<Integer> LONGEST_VALUES = List.of(200, 20_000, 2_000, 60, 200_000);

    private final Store store;
    private final List<Table<Long, byte[]>> tables;
    private final SplittableRandom random = new SplittableRandom(1);
    private final long startNanos = System.nanoTime();
    private long requests;

    private SoakRun(long capBytes) {
        store = Store.builder().maxMemory(capBytes).open();
        tables = Arrays.stream(IndexKind.values())
                .map(index -> store.table(
                        index.name(),
                        Codecs.LONG,
                        Codecs.BYTES,
                        TableOptions.defaults().index(index).evictWhenFull(true)))
                .toList();
    }

    static MarkdownTable watch(long capBytes, int minutes) throws IOException {
        List<String> figures = List.of("Resident MiB", "Used MiB", "Live heap MiB", "Rows", "Requests");
        var table = new MarkdownTable(
                "A tree and a hash table under a cap of %d MiB.".formatted(capBytes >> 20),
                Stream.concat(Stream.of("Minute"), figures.stream()).toArray(String[]::new));
        try (var fork = new Fork("the soak", Setting.jvmFlags("64m"), SoakRun.class, capBytes)) {
            for (int sample = 1; sample <= SAMPLES; sample++) {
                Map<String, Double> report = fork.ask(Integer.toString(minutes * 60 * sample / SAMPLES));
                Stream<String> cells =
                        figures.stream().map(name -> Samples.format(report.getOrDefault(name, Double.NaN)));
                table.row(Stream.concat(Stream.of(Samples.format((double) minutes * sample / SAMPLES)), cells)
                        .toArray(String[]::new));
            }
        }
        return table;
    }

    public static void main(String[] args) {
        Forked.run(() -> {
            var run = new SoakRun(Long.parseLong(args[0]));
            Forked.serve(second -> run.until(Integer.parseInt(second)));
        });
    }

    private Map<String, Double> until(int second) throws IOException, InterruptedException {
        for (long millis; (millis = (System.nanoTime() - startNanos) / 1_000_000) < second * 1000L; ) {
            int longest = LONGEST_VALUES.get((int) (millis / 1000 / PHASE_SECONDS % LONGEST_VALUES.size()));
            for (int i = 0; i < REQUESTS_PER_MILLISECOND; i++) {
                request(longest);
            }
            Thread.sleep(1);
        }
        store.verify();
        System.gc();
        return Map.of(
                "Resident MiB", Resident.bytes() / 1048576.0,
                "Used MiB", store.stats().usedBytes() / 1048576.0,
                "Live heap MiB",
                        (Runtime.getRuntime().totalMemory()
                                        - Runtime.getRuntime().freeMemory())
                                / 1048576.0,
                "Rows", (double) tables.stream().mapToLong(Table::size).sum(),
                "Requests", (double) requests);
    }

    private void request(int longest) {
        Table<Long, byte[]> table = tables.get((int) (requests++ % tables.size()));
        long key = Keys.at(random.nextInt(1 << random.nextInt(KEY_BITS / 2, KEY_BITS + 1)));
        byte[] found = table.get(key);
        if (found != null) {
            Values.check(found, found.length, key, Values.LOADED);
        }
        if (found == null || random.nextInt(10) == 0) {
            byte[] value = Values.fill(new byte[(int) Math.pow(longest, random.nextDouble())], key, Values.LOADED);
            if (random.nextBoolean()) {
                table.put(key, value, Duration.ofSeconds(1L << random.nextInt(10)));
            } else {
                table.put(key, value);
            }
        }
    }
}
