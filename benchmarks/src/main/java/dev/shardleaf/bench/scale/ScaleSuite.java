package dev.shardleaf.bench.scale;

import dev.shardleaf.bench.bulk.BulkRun;
import dev.shardleaf.bench.embedded.SingleKeyRun;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Runs {@code ./shardleaf-bench scale}. */
public final class ScaleSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench scale [options]
              --entries N  entries in the smaller table; the larger has ten times as many (default: 5000000)
              --forks N    fresh JVMs for each size (default: 3)
            """;

    private static final int FACTOR = 10;
    private static final int MOST_ENTRIES = 100_000_000;

    private record Size(int entries) implements Race.Entrant {
        @Override
        public String title() {
            return String.format(Locale.ROOT, "%,d entries", entries);
        }

        @Override
        public List<String> jvmFlags() {
            return Setting.jvmFlags("1g");
        }

        @Override
        public String toString() {
            return Integer.toString(entries);
        }
    }

    private final int entries;
    private final int forks;

    private ScaleSuite(Options options) {
        entries = BulkRun.wholeBatches(options.number("--entries", 10 * BulkRun.BATCH, 5_000_000));
        forks = options.number("--forks", 1, 3);
        if (entries > MOST_ENTRIES) {
            throw new UsageException("--entries takes at most " + MOST_ENTRIES + ".");
        }
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, ScaleSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        List<Size> sizes = List.of(new Size(entries), new Size(FACTOR * entries));
        new Race(sizes, forks, ScaleRun.class, ScaleRun.Calls.SINGLE)
                .print(
                        "scale-single",
                        "Single keys, in ns each.",
                        List.of(SingleKeyRun.GET, SingleKeyRun.PUT_NEW, SingleKeyRun.OVERWRITE, ScaleRun.BYTES));
        new Race(sizes, forks, ScaleRun.class, ScaleRun.Calls.BATCH)
                .print(
                        "scale-batch",
                        "Batches of 1,000 scattered keys, in ns a row.",
                        List.of(BulkRun.LOAD, BulkRun.GET_ALL, BulkRun.PUT_ALL, BulkRun.SCAN));
    }
}
