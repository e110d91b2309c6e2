package dev.shardleaf.bench.infinispan;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.infinispan.HostRun.Part;
import dev.shardleaf.bench.infinispan.Workload.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs {@code ./shardleaf-bench infinispan}. */
public final class InfinispanSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench infinispan [options]
              --parts LIST        any of speed,space (default: both)
              --entries N         entries for speed (default: 200000)
              --space-entries N   entries for space (default: 2000000)
              --millis N          how long each call runs in each of three passes (default: 700)
              --forks N           fresh JVMs for each contender of speed (default: 3)
              --dir PATH          where the stores go: a directory on a real disk (default: the current one)
            """;

    private static final List<Backing> TIMED = List.of(
            Backing.NOTHING, Backing.MEMORY, Backing.WRITTEN, Backing.FILE, Backing.SYNCED, Backing.FILE_SYNCED);

    private final List<Part> parts;
    private final int entries;
    private final int spaceEntries;
    private final int millis;
    private final int forks;
    private final Path parent;
    private final Map<Backing, Results> results = new EnumMap<>(Backing.class);

    private InfinispanSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        entries = options.number("--entries", 10_000, 200_000);
        spaceEntries = options.number("--space-entries", 10_000, 2_000_000);
        millis = options.number("--millis", 1, 700);
        forks = options.number("--forks", 1, 3);
        parent = Path.of(String.join(",", options.list("--dir", List.of("."))));
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, InfinispanSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        if (parts.contains(Part.SPEED)) {
            for (int round = 0; round < forks; round++) {
                for (Backing backing : Turns.of(TIMED, round)) {
                    measure(Part.SPEED, backing, entries);
                }
            }
            System.out.println(compare("Safe if the process dies", Backing.WRITTEN, Backing.FILE));
            System.out.println(compare("Synced", Backing.SYNCED, Backing.FILE_SYNCED));
            System.out.println(compare("Shardleaf in memory alone", Backing.MEMORY, Backing.FILE));
        }
        if (parts.contains(Part.SPACE)) {
            System.out.println(compareSpace());
        }
    }

    private MarkdownTable compare(String caption, Backing ours, Backing theirs) {
        var table = new MarkdownTable(
                caption + ", in ns a key.",
                "Call",
                "Shardleaf",
                "File store",
                "Ratio",
                "Empty store",
                "Best possible ratio");
        for (Call call : Call.values()) {
            if (call.writes() || !ours.syncs()) {
                Samples shardleaf = figure(ours, call.name());
                Samples file = figure(theirs, call.name());
                Samples host = figure(Backing.NOTHING, call.name());
                table.row(
                        call.label,
                        shardleaf.withSpread(),
                        file.withSpread(),
                        file.over(shardleaf),
                        host.withSpread(),
                        file.over(host));
            }
        }
        return table;
    }

    private MarkdownTable compareSpace() throws IOException {
        var table = new MarkdownTable("Bytes per entry.", "Entries in", "Growth of the process", "By its own count");
        for (Backing backing : List.of(Backing.MEMORY, Backing.OFF_HEAP)) {
            measure(Part.SPACE, backing, spaceEntries);
            table.row(
                    backing == Backing.MEMORY ? "Shardleaf" : "The off-heap container",
                    figure(backing, HostRun.RESIDENT).withSpread(),
                    figure(backing, HostRun.ACCOUNTED).withSpread());
        }
        return table;
    }

    private void measure(Part part, Backing backing, int size) throws IOException {
        String name = Options.label(part) + " of " + Options.label(backing);
        System.err.println("Measuring the " + name);
        try (var disk = new Scratch(parent);
                var memory = new Scratch();
                var fork = new Fork(
                        name,
                        Setting.jvmFlags("1g"),
                        HostRun.class,
                        part,
                        backing,
                        size,
                        millis,
                        disk.directory(),
                        memory.directory())) {
            results.computeIfAbsent(backing, unused -> new Results()).add(fork.report());
        }
    }

    private Samples figure(Backing backing, String name) {
        return Objects.requireNonNull(results.get(backing)).get(name);
    }
}
