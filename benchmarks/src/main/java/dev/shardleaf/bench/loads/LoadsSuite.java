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
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Compares 16 writers with one, in space and time, with the tree's cures off and on. */
public final class LoadsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench loads [options]
              --entries N     rows of each load (1000000)
              --parts LIST    any of space,fill,time,time-others,time-random
              --samples N     samples for each time (5)
            """;
    private static final int[] FACTORS = {1, 10, 100, 1000};

    /** An 8-byte key takes 16 bytes of a leaf, and 252 of them fill one of 4 KiB. */
    private static final double FULL_LEAF_BYTES_PER_KEY = 4096.0 / 252;

    private enum Part {
        SPACE,
        FILL,
        TIME,
        TIME_OTHERS,
        TIME_RANDOM
    }

    private final int entries;
    private final List<Part> parts;
    private final int samples;
    private final Map<Cures, Fork> forks = new EnumMap<>(Cures.class);
    private final Map<List<Object>, Map<String, Double>> sizes = new HashMap<>();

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
        try {
            for (Cures cures : Cures.values()) {
                forks.put(cures, cures.fork(entries));
            }
            for (Part part : parts) {
                System.out.println(
                        switch (part) {
                            case SPACE -> space();
                            case FILL -> fill();
                            case TIME -> time(load -> load.workload().reserves() && load.partitions() == 1);
                            case TIME_OTHERS -> time(load -> !load.workload().reserves() || load.partitions() > 1);
                            case TIME_RANDOM -> randomTime();
                        });
            }
        } finally {
            forks.values().forEach(Fork::close);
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

    private MarkdownTable space() throws IOException {
        var table = new MarkdownTable(
                "Space of 16 writers over that of one, as whole store / tree. They take turns, except in the last column.",
                "Load",
                Cures.NONE.label,
                Cures.CUTS.label,
                Cures.ALL.label,
                "The same, on 16 threads");
        for (Load load : concurrentLoads()) {
            Load turns = load.takingTurns();
            table.row(
                    load.label(),
                    bloat(Cures.NONE, turns),
                    bloat(Cures.CUTS, turns),
                    bloat(Cures.ALL, turns),
                    bloat(Cures.ALL, load));
        }
        return table;
    }

    private String bloat(Cures cures, Load load) throws IOException {
        Load alone = load.alone();
        return String.format(
                Locale.ROOT,
                "%.3f / %.3f",
                size(cures, load, STORE_BYTES) / size(Cures.ALL, alone, STORE_BYTES),
                size(cures, load, TREE_BYTES) / size(Cures.ALL, alone, TREE_BYTES));
    }

    private MarkdownTable fill() throws IOException {
        var table = new MarkdownTable(
                "How full one writer leaves the tree. Inner nodes count as empty.",
                "Keys",
                Cures.NONE.label,
                Cures.ALL.label);
        for (Workload workload : EnumSet.range(Workload.ASCENDING, Workload.RANDOM_BATCHES)) {
            table.row(workload.label, fill(Cures.NONE, workload), fill(Cures.ALL, workload));
        }
        return table;
    }

    private String fill(Cures cures, Workload workload) throws IOException {
        double treeBytes = size(cures, Load.byOne(workload), TREE_BYTES);
        return String.format(Locale.ROOT, "%.1f%%", 100 * entries * FULL_LEAF_BYTES_PER_KEY / treeBytes);
    }

    private double size(Cures cures, Load load, String figure) throws IOException {
        List<Object> key = List.of(cures, load);
        if (!sizes.containsKey(key)) {
            sizes.put(key, ask(cures, load));
        }
        return Objects.requireNonNull(sizes.get(key).get(figure));
    }

    private MarkdownTable time(Predicate<Load> chosen) throws IOException {
        List<Load> loads = concurrentLoads().stream().filter(chosen).toList();
        var table = new MarkdownTable("Nanoseconds of wall time for a row.", "Load", "1 thread", "16 threads", "Ratio");
        Map<Load, Results> results = new LinkedHashMap<>();
        for (Load load : loads) {
            results.putIfAbsent(load.alone(), new Results());
            results.put(load, new Results());
        }
        for (Load warmUp : results.keySet()) {
            ask(Cures.ALL, warmUp);
        }
        for (int round = 0; round < samples; round++) {
            for (var load : Turns.of(List.copyOf(results.entrySet()), round)) {
                load.getValue().add(ask(Cures.ALL, load.getKey()));
            }
        }
        for (Load load : loads) {
            Samples one = Objects.requireNonNull(results.get(load.alone())).get(NANOS_PER_ROW);
            Samples many = Objects.requireNonNull(results.get(load)).get(NANOS_PER_ROW);
            table.row(load.label(), one.withSpread(), many.withSpread(), many.over(one));
        }
        return table;
    }

    /** Uses JVMs of its own, since what one has run before changes how it compiles. */
    private MarkdownTable randomTime() throws IOException {
        var table = new MarkdownTable(
                "Nanoseconds for a row, on one thread.", "Keys", Cures.NONE.label, Cures.ALL.label, "Ratio");
        for (Workload workload : List.of(Workload.RANDOM, Workload.RANDOM_BATCHES)) {
            String command = Load.byOne(workload).command();
            var without = new Results();
            var with = new Results();
            try (Fork off = Cures.NONE.fork(entries);
                    Fork on = Cures.ALL.fork(entries)) {
                for (int round = 0; round < samples; round++) {
                    without.add(off.ask(command));
                    with.add(on.ask(command));
                }
            }
            Samples before = without.get(NANOS_PER_ROW);
            Samples after = with.get(NANOS_PER_ROW);
            table.row(workload.label, before.withSpread(), after.withSpread(), after.over(before));
        }
        return table;
    }

    private Map<String, Double> ask(Cures cures, Load load) throws IOException {
        return Objects.requireNonNull(forks.get(cures)).ask(load.command());
    }
}
