package dev.shardleaf.bench.loads;

import static dev.shardleaf.bench.loads.LoadRun.NANOS_PER_ROW;
import static dev.shardleaf.bench.loads.LoadRun.STORE_BYTES;
import static dev.shardleaf.bench.loads.LoadRun.TREE_BYTES;

import dev.shardleaf.AppenderOptions;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Compares 16 writers with one, in space and time. */
public final class LoadsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench loads [options]
              --entries N     rows of each load (1000000)
              --parts LIST    any of space,fill,time,time-others
              --samples N     samples for each time (5)
            """;
    private static final int[] FACTORS = {1, 10, 100, 1000};

    /** An 8-byte key takes 16 bytes of a leaf, and 252 of them fill one of 4 KiB. */
    private static final double FULL_LEAF_BYTES_PER_KEY = 4096.0 / 252;

    private enum Part {
        SPACE,
        FILL,
        TIME,
        TIME_OTHERS
    }

    private final int entries;
    private final List<Part> parts;
    private final int samples;
    private final Map<Load, Map<String, Double>> sizes = new HashMap<>();

    private LoadsSuite(Options options) {
        entries = options.number("--entries", 32_000, 1_000_000);
        parts = options.choices("--parts", Part.class);
        samples = options.number("--samples", 1, 5);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, LoadsSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        try (Fork fork = new Fork("Loads", Setting.jvmFlags("256m"), LoadRun.class, entries)) {
            for (Part part : parts) {
                System.out.println(
                        switch (part) {
                            case SPACE -> space(fork);
                            case FILL -> fill(fork);
                            case TIME -> time(fork, load -> load.workload().reserves() && load.partitions() == 1);
                            case TIME_OTHERS ->
                                time(fork, load -> !load.workload().reserves() || load.partitions() > 1);
                        });
            }
        }
    }

    private static List<Load> concurrentLoads() {
        List<Load> loads = new ArrayList<>();
        int usual = AppenderOptions.defaults().reserveFactor();
        for (Workload workload : EnumSet.range(Workload.SINGLE_APPENDS, Workload.BLOCKS_WHOLE)) {
            for (int factor : workload.reserves() ? FACTORS : new int[] {1}) {
                loads.add(Load.byMany(workload, factor));
            }
        }
        loads.add(Load.byMany(Workload.MIXED_APPENDS, usual).into(16));
        loads.add(Load.byMany(Workload.MIXED_APPENDS, usual).into(1024));
        return loads;
    }

    private MarkdownTable space(Fork fork) throws IOException {
        var table = new MarkdownTable(
                "Space of 16 writers over that of one, as whole store / tree.",
                "Load",
                "Taking turns",
                "On 16 threads");
        for (Load load : concurrentLoads()) {
            table.row(load.label(), bloat(fork, load.takingTurns()), bloat(fork, load));
        }
        return table;
    }

    private String bloat(Fork fork, Load load) throws IOException {
        Load alone = load.alone();
        return String.format(
                Locale.ROOT,
                "%.3f / %.3f",
                size(fork, load, STORE_BYTES) / size(fork, alone, STORE_BYTES),
                size(fork, load, TREE_BYTES) / size(fork, alone, TREE_BYTES));
    }

    private MarkdownTable fill(Fork fork) throws IOException {
        var table =
                new MarkdownTable("How full one writer leaves the tree. Inner nodes count as empty.", "Keys", "Fill");
        for (Workload workload : EnumSet.range(Workload.ASCENDING, Workload.RANDOM_BATCHES)) {
            double share = entries * FULL_LEAF_BYTES_PER_KEY / size(fork, Load.byOne(workload), TREE_BYTES);
            table.row(workload.label, String.format(Locale.ROOT, "%.1f%%", 100 * share));
        }
        return table;
    }

    private double size(Fork fork, Load load, String figure) throws IOException {
        if (!sizes.containsKey(load)) {
            sizes.put(load, fork.ask(load.command()));
        }
        return Objects.requireNonNull(sizes.get(load).get(figure));
    }

    private MarkdownTable time(Fork fork, Predicate<Load> chosen) throws IOException {
        List<Load> loads = concurrentLoads().stream().filter(chosen).toList();
        var table = new MarkdownTable("Nanoseconds of wall time for a row.", "Load", "1 thread", "16 threads", "Ratio");
        Map<Load, Results> results = new LinkedHashMap<>();
        for (Load load : loads) {
            results.putIfAbsent(load.alone(), new Results());
            results.put(load, new Results());
        }
        for (Load warmUp : results.keySet()) {
            fork.ask(warmUp.command());
        }
        for (int round = 0; round < samples; round++) {
            for (var load : Turns.of(List.copyOf(results.entrySet()), round)) {
                load.getValue().add(fork.ask(load.getKey().command()));
            }
        }
        for (Load load : loads) {
            Samples one = Objects.requireNonNull(results.get(load.alone())).get(NANOS_PER_ROW);
            Samples many = Objects.requireNonNull(results.get(load)).get(NANOS_PER_ROW);
            table.row(load.label(), one.withSpread(), many.withSpread(), many.over(one));
        }
        return table;
    }
}
