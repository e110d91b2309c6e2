package dev.shardleaf.bench.hash;

import dev.shardleaf.bench.embedded.SingleKeyRun;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.hash.PeerRun.Contender;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Runs {@code ./shardleaf-bench hash}. */
public final class HashSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench hash [options]
              --parts LIST        any of peer,slots,merge,small-batch (default: all)
              --entries N         entries for peer and slots (default: 5000000)
              --merge-entries N   entries for merge and small-batch (default: 60000000)
              --forks N           fresh JVMs for each part and contender (default: 3)
            """;

    private static final List<Integer> SLOT_BYTES = List.of(64, 128, 256, 512);
    private static final List<String> FLAGS = Setting.jvmFlags("1g");

    private enum Part {
        PEER,
        SLOTS,
        MERGE,
        SMALL_BATCH
    }

    private final List<Part> parts;
    private final int entries;
    private final int mergeEntries;
    private final int forks;

    private HashSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        entries = options.number("--entries", 10_000, 5_000_000);
        mergeEntries = options.number("--merge-entries", 100_000, 60_000_000);
        forks = options.number("--forks", 1, 3);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, HashSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        for (Part part : parts) {
            System.out.println(
                    switch (part) {
                        case PEER -> comparePeer();
                        case SLOTS -> compareSlots();
                        case MERGE -> merge();
                        case SMALL_BATCH -> writeSmallBatches();
                    });
        }
    }

    private MarkdownTable comparePeer() throws IOException {
        Map<Contender, Results> results = alternate(List.of(Contender.values()), PeerRun.class, entries);
        var table = new MarkdownTable(
                        count(entries)
                                + " random 8-byte keys with 100-byte values, on one thread. A ratio above 1 favours Shardleaf.",
                        "Figure",
                        "Shardleaf, one partition",
                        "Ratio",
                        "Shardleaf, 256 partitions",
                        "Ratio",
                        "Chronicle Map")
                .named("hash-peer");
        compare(table, "`get`, ns", results, SingleKeyRun.GET, SingleKeyRun.GET);
        compare(table, "`put`, new keys, ns", results, SingleKeyRun.PUT_NEW, SingleKeyRun.PUT_NEW);
        compare(table, "The same in a fresh JVM, ns", results, PeerRun.COLD_PUT, PeerRun.COLD_PUT);
        compare(table, "`put`, overwriting, ns", results, SingleKeyRun.OVERWRITE, SingleKeyRun.OVERWRITE);
        compare(table, "`getAll` of 1,000 against its `get`, ns a key", results, PeerRun.GET_ALL, SingleKeyRun.GET);
        compare(table, "Bytes per entry", results, PeerRun.BYTES_PER_ENTRY, PeerRun.BYTES_PER_ENTRY);
        return table;
    }

    private static void compare(
            MarkdownTable table, String what, Map<Contender, Results> results, String ourFigure, String theirFigure) {
        Samples one = Objects.requireNonNull(results.get(Contender.SHARDLEAF)).get(ourFigure);
        Samples many =
                Objects.requireNonNull(results.get(Contender.SHARDLEAF_256)).get(ourFigure);
        Samples theirs =
                Objects.requireNonNull(results.get(Contender.CHRONICLE)).get(theirFigure);
        table.row(what, one.withSpread(), theirs.over(one), many.withSpread(), theirs.over(many), theirs.withSpread());
    }

    private MarkdownTable compareSlots() throws IOException {
        var table = new MarkdownTable(
                count(entries) + " keys in one index, in ns a key.",
                "Slot, bytes",
                "Insert",
                "Find, present",
                "Find, absent",
                "Probe, 64 at once",
                "Index bytes per entry");
        alternate(SLOT_BYTES, SlotRun.class, entries)
                .forEach((slotBytes, its) -> table.row(
                        slotBytes.toString(),
                        its.get(SlotRun.INSERT).withSpread(),
                        its.get(SlotRun.HIT).withSpread(),
                        its.get(SlotRun.MISS).withSpread(),
                        its.get(SlotRun.PROBE).withSpread(),
                        Samples.format(its.get(SlotRun.BYTES_PER_ENTRY).median())));
        return table;
    }

    private MarkdownTable merge() throws IOException {
        Results results = repeat(MergeRun.class);
        var table = new MarkdownTable(
                "Bulk merges into 256 indexes, one after another, on one thread.",
                "Keys before",
                "Keys merged",
                "Pages after",
                "Writes per page",
                "ns a key");
        long before = 0;
        for (MergeRun.Step step : MergeRun.Step.values()) {
            Samples pages = results.get(step + MergeRun.PAGES);
            table.row(
                    count(before),
                    count(step.keys(mergeEntries)),
                    Samples.format(pages.median()),
                    Samples.format(results.get(step + MergeRun.WRITES).median() / pages.median()),
                    results.get(step + MergeRun.NANOS).withSpread());
            before += step.keys(mergeEntries);
        }
        return table;
    }

    private MarkdownTable writeSmallBatches() throws IOException {
        Results results = repeat(SmallBatchRun.class);
        var table = new MarkdownTable("Writing a batch of 1,000 new keys.", "Rows in the table", "µs a batch");
        for (int size : SmallBatchRun.sizes(mergeEntries)) {
            table.row(count(size), results.get(Integer.toString(size)).withSpread());
        }
        return table;
    }

    private <T> Map<T, Results> alternate(List<T> contenders, Class<?> mainClass, int size) throws IOException {
        return Turns.take(
                contenders,
                forks,
                contender -> fork(
                        contender == Contender.CHRONICLE ? Peers.chronicleFlags() : FLAGS, mainClass, contender, size));
    }

    private Results repeat(Class<?> mainClass) throws IOException {
        var results = new Results();
        for (int round = 0; round < forks; round++) {
            System.err.printf("Running %s, %d of %d%n", mainClass.getSimpleName(), round + 1, forks);
            results.add(fork(FLAGS, mainClass, mergeEntries));
        }
        return results;
    }

    private static Map<String, Double> fork(List<String> flags, Class<?> mainClass, Object... args) throws IOException {
        String name = mainClass.getSimpleName() + " " + Arrays.toString(args);
        try (var fork = new Fork(name, flags, mainClass, args)) {
            return fork.report();
        }
    }

    private static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }
}
