package dev.shardleaf.bench.durable;

import dev.shardleaf.bench.durable.DurableRun.Job;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Runs {@code ./shardleaf-bench durable}. */
public final class DurableSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench durable [options]
              --parts LIST       any of synced,written,group,bulk,reopen (default: all)
              --contenders LIST  any of tree,hash,rocksdb (default: all)
              --entries N        entries in the store (default: 5000000)
              --forks N          fresh JVMs for each figure (default: 3)
              --dir PATH         where the stores go: a directory on a real disk (default: the current one)
            """;

    private enum Part {
        SYNCED,
        WRITTEN,
        GROUP,
        BULK,
        REOPEN
    }

    private record Series(String figure, Contender contender) {}

    private final List<Part> parts;
    private final List<Contender> contenders;
    private final int entries;
    private final int forks;
    private final Path parent;
    private final Map<Series, Results> results = new HashMap<>();

    private DurableSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        contenders = options.choices("--contenders", Contender.class);
        entries = options.number("--entries", 1_000, 5_000_000);
        forks = options.number("--forks", 1, 3);
        parent = Path.of(String.join(",", options.list("--dir", List.of("."))));
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, DurableSuite::new).run();
    }

    private void run() throws IOException {
        System.out.print(Setting.describe());
        System.out.printf(
                Locale.ROOT,
                "%,d random 8-byte keys with %d-byte values, on %s. Samples, each from a fresh JVM: %d.%n%n",
                entries,
                DurableRun.VALUE_BYTES,
                Files.getFileStore(parent).type(),
                forks);
        for (Part part : parts) {
            for (int round = 0; round < (part == Part.BULK ? 1 : forks); round++) { // Bytes do not vary.
                for (Contender contender : Turns.of(contendersOf(part), round)) {
                    System.err.printf(
                            "Running %s, %s, round %d%n", Options.label(part), Options.label(contender), round + 1);
                    measure(part, contender);
                }
            }
            System.out.println(tableOf(part));
        }
    }

    private List<Contender> contendersOf(Part part) {
        return contenders.stream()
                .filter(contender -> switch (part) {
                    case SYNCED, WRITTEN -> true;
                    case GROUP -> contender != Contender.HASH;
                    case BULK, REOPEN -> contender != Contender.ROCKSDB;
                })
                .toList();
    }

    private void measure(Part part, Contender contender) throws IOException {
        try (var first = new Scratch(parent);
                var second = new Scratch(parent)) {
            switch (part) {
                case SYNCED -> fork("synced", Job.SYNCED_BATCHES, contender, first);
                case WRITTEN -> fork("written", Job.WRITTEN_BATCHES, contender, first);
                case GROUP -> fork("group", Job.SINGLE_PUTS, contender, first);
                case BULK -> {
                    fork("bulk", Job.BULK_LOAD, contender, first);
                    fork("tiny", Job.TINY_BULK_LOAD, contender, second);
                }
                case REOPEN -> {
                    fork("crash", Job.CRASH, contender, first);
                    fork("crashed", Job.REOPEN, contender, first);
                    fork("close", Job.CLOSE, contender, first);
                    fork("closed", Job.REOPEN, contender, first);
                    fork("sorted", Job.SORTED_LOAD, contender, second);
                }
            }
        }
    }

    private void fork(String figure, Job job, Contender contender, Scratch scratch) throws IOException {
        try (var fork = new Fork(
                figure, Setting.jvmFlags("1g"), DurableRun.class, job, contender, entries, scratch.directory())) {
            results.computeIfAbsent(new Series(figure, contender), unused -> new Results())
                    .add(fork.report());
        }
    }

    private MarkdownTable tableOf(Part part) {
        return switch (part) {
            case SYNCED -> batches("synced", "each synced before it returns");
            case WRITTEN -> batches("written", "each handed to the system before it returns");
            case GROUP -> groups();
            case BULK -> bulkLoads();
            case REOPEN -> reopening();
        };
    }

    private MarkdownTable batches(String figure, String promise) {
        var table = new MarkdownTable(
                        "Batches of 1,000 on one thread, " + promise
                                + ", in ns a row. A ratio above 1 is faster than RocksDB.",
                        "Store",
                        "Writing",
                        "Ratio",
                        "Settled and closed",
                        "Ratio",
                        "Bytes written / payload")
                .named("durable-" + figure);
        for (Contender contender : contenders) {
            table.row(
                    contender.title,
                    get(figure, contender, "writing").withSpread(),
                    againstRocksDb(figure, contender, "writing"),
                    get(figure, contender, "settled").withSpread(),
                    againstRocksDb(figure, contender, "settled"),
                    Samples.format(get(figure, contender, "bytes").median()));
        }
        return table;
    }

    private String againstRocksDb(String figure, Contender contender, String name) {
        return contender == Contender.ROCKSDB || !contenders.contains(Contender.ROCKSDB)
                ? ""
                : get(figure, Contender.ROCKSDB, name).over(get(figure, contender, name));
    }

    private MarkdownTable groups() {
        var table = new MarkdownTable(
                "Synced single puts a second.", "Store", "1 thread", DurableRun.THREADS + " threads", "Ratio");
        for (Contender contender : contendersOf(Part.GROUP)) {
            Samples one = get("group", contender, "one");
            Samples many = get("group", contender, "many");
            table.row(contender.title, one.withSpread(), many.withSpread(), many.over(one));
        }
        return table;
    }

    private MarkdownTable bulkLoads() {
        var table = new MarkdownTable(
                "Bytes that a bulk load writes, over its payload.", "Store", "100-byte values", "Empty values");
        for (Contender contender : contendersOf(Part.BULK)) {
            table.row(
                    contender.title,
                    get("bulk", contender, "bytes").withSpread(),
                    get("tiny", contender, "bytes").withSpread());
        }
        return table;
    }

    private MarkdownTable reopening() {
        var table = new MarkdownTable(
                        "Opening the directory, in ms, over a sorted load of a tree in memory.",
                        "Store",
                        "Sorted load",
                        "After a close",
                        "Ratio",
                        "After a crash",
                        "Ratio",
                        "Its log, MB")
                .named("durable-reopen");
        for (Contender contender : contendersOf(Part.REOPEN)) {
            Samples sorted = get("sorted", contender, "millis");
            Samples closed = get("closed", contender, "millis");
            Samples crashed = get("crashed", contender, "millis");
            table.row(
                    contender.title,
                    sorted.withSpread(),
                    closed.withSpread(),
                    closed.over(sorted),
                    crashed.withSpread(),
                    crashed.over(sorted),
                    Samples.format(get("crashed", contender, "log").median()));
        }
        return table;
    }

    private Samples get(String figure, Contender contender, String name) {
        return Objects.requireNonNull(results.get(new Series(figure, contender)))
                .get(name);
    }
}
