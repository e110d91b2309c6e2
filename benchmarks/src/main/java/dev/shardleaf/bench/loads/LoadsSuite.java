package dev.shardleaf.bench.loads;

import static dev.shardleaf.bench.loads.LoadRun.STORE_BYTES;
import static dev.shardleaf.bench.loads.LoadRun.TREE_BYTES;

import dev.shardleaf.AppenderOptions;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Compares 16 writers with one, in space. */
public final class LoadsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench loads [options]
              --entries N     rows of each load (1000000)
              --parts LIST    any of space,fill
            """;
    private static final int[] FACTORS = {1, 10, 100, 1000};

    /** An 8-byte key takes 16 bytes of a leaf, and 252 of them fill one of 4 KiB. */
    private static final double FULL_LEAF_BYTES_PER_KEY = 4096.0 / 252;

    private enum Part {
        SPACE,
        FILL
    }

    private final int entries;
    private final List<Part> parts;
    private final Map<Load, Map<String, Double>> sizes = new HashMap<>();

    private LoadsSuite(Options options) {
        entries = options.number("--entries", 32_000, 1_000_000);
        parts = options.choices("--parts", Part.class);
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
}
