package dev.shardleaf.bench.live;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs {@code ./shardleaf-bench live}. */
public final class LiveSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench live [options]
              --entries N     entries on the supplier (default: 2000000)
              --partitions N  (default: 1024)
              --writes N      puts a second in the steady write load (default: 50000)
              --reads N       gets a second in the steady read load (default: 50000)
              --rounds N      measured rounds, after two that warm up (default: 7)
            """;
    private static final int WARM_UP_ROUNDS = 2;
    private static final List<String> JVM_FLAGS = List.of("-Xmx256m");

    private final int entries;
    private final int partitions;
    private final int writes;
    private final int reads;
    private final int rounds;
    private final Results idle = new Results();
    private final Results writing = new Results();
    private final Results readingAlone = new Results();
    private final Results reading = new Results();
    private final Results handoff = new Results();

    private LiveSuite(Options options) {
        entries = options.number("--entries", 1, 2_000_000);
        partitions = options.number("--partitions", 1, 1024);
        writes = options.number("--writes", 1, 50_000);
        reads = options.number("--reads", 1, 50_000);
        rounds = options.number("--rounds", 1, 7);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, LiveSuite::new).run();
    }

    private void run() throws IOException {
        System.out.print(Setting.describe());
        System.out.printf(
                Locale.ROOT,
                "%,d entries of %s bytes in %,d partitions. Median (lowest-highest) of %d rounds.%n%n",
                entries,
                SupplierNode.VALUE_SIZES,
                partitions,
                rounds);
        try (Fork supplier = new Fork("the supplier", JVM_FLAGS, SupplierNode.class, entries, partitions);
                Fork demander = new Fork("the demander", JVM_FLAGS, DemanderNode.class, portOf(supplier))) {
            for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
                record(round, idle, transfer(supplier, demander, "rest 0"));
                record(round, writing, transfer(supplier, demander, "write " + writes));
                record(round, readingAlone, supplier.ask("read-alone " + reads));
                record(round, reading, transfer(supplier, demander, "read " + reads));
                record(round, handoff, supplier.ask("hand-off " + writes));
            }
        }
        print();
    }

    private static int portOf(Fork supplier) throws IOException {
        return supplier.report().getOrDefault("port", 0.0).intValue();
    }

    private static void record(int round, Results results, Map<String, Double> report) {
        if (round >= 0) {
            results.add(report);
        }
    }

    /** Follows the supplier until the copy is complete, under a load, and then checks the copy. */
    private static Map<String, Double> transfer(Fork supplier, Fork demander, String load) throws IOException {
        supplier.ask(load);
        Map<String, Double> figures = new HashMap<>(demander.ask("copy"));
        figures.putAll(supplier.ask("stop 0"));
        if (!supplier.ask("digest 0").equals(demander.ask("digest"))) {
            throw new IllegalStateException("The copy differs from its source after '" + load + "'.");
        }
        return figures;
    }

    private void print() {
        MarkdownTable speed = new MarkdownTable("Transfer speed", "Supplier", "Million rows/s", "Of idle", "Puts/s");
        speed.row("Idle", idle.get("speed").withSpread(), "", "");
        speed.row(
                "Steady writes",
                writing.get("speed").withSpread(),
                writing.get("speed").over(idle.get("speed")),
                writing.get("rate").withSpread());
        System.out.println(speed);

        MarkdownTable gets =
                new MarkdownTable("`get` on the supplier, in ns", "", "Idle", "During a transfer", "Ratio");
        for (String figure : List.of("p50", "p99", "p99.9")) {
            Samples alone = readingAlone.get(figure);
            Samples during = reading.get(figure);
            gets.row(figure, alone.withSpread(), during.withSpread(), during.over(alone));
        }
        System.out.println(gets);

        MarkdownTable pauses = new MarkdownTable("Write pause of a partition at handoff", "", "ms");
        for (String figure : List.of("p50", "p99", "max")) {
            pauses.row(figure, handoff.get(figure).withSpread());
        }
        System.out.println(pauses);
    }
}
