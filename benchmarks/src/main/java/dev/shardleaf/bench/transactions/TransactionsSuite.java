package dev.shardleaf.bench.transactions;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs {@code ./shardleaf-bench transactions}. */
public final class TransactionsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench transactions [options]
              --parts LIST       any of commits,snapshots (default: all)
              --contenders LIST  any of tree,hash,rocksdb,rocksdb-hash (default: all)
              --entries N        entries in the store (default: 2000000)
              --transactions N   transactions for each figure (default: 3000)
              --forks N          fresh JVMs for each figure (default: 3)
            """;

    private enum Part {
        COMMITS,
        SNAPSHOTS
    }

    private final List<Part> parts;
    private final List<Contender> contenders;
    private final int entries;
    private final int transactions;
    private final int forks;

    private TransactionsSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        contenders = options.choices("--contenders", Contender.class);
        entries = options.number("--entries", 10_000, 2_000_000);
        transactions = options.number("--transactions", 1, 3_000);
        forks = options.number("--forks", 1, 3);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, TransactionsSuite::new).run();
    }

    private void run() throws IOException {
        System.out.print(Setting.describe());
        System.out.printf(
                Locale.ROOT,
                "%,d random 8-byte keys with %d-byte values. Samples, each from a fresh JVM: %d.%n%n",
                entries,
                CommitRun.VALUE_BYTES,
                forks);
        for (Part part : parts) {
            List<Contender> entered = contenders.stream()
                    .filter(contender -> part == Part.COMMITS || !contender.isPeer())
                    .toList();
            Map<Contender, Results> results = Turns.take(entered, forks, contender -> measure(part, contender));
            (part == Part.COMMITS ? List.of(commits(results)) : List.of(speeds(results), costs(results)))
                    .forEach(System.out::println);
        }
    }

    private Map<String, Double> measure(Part part, Contender contender) throws IOException {
        List<String> flags = Setting.jvmFlags("1g");
        try (var scratch = new Scratch();
                var fork = part == Part.COMMITS
                        ? new Fork(
                                contender.title,
                                flags,
                                CommitRun.class,
                                contender,
                                entries,
                                transactions,
                                scratch.directory())
                        : new Fork(contender.title, flags, SnapshotRun.class, contender, entries)) {
            return fork.report();
        }
    }

    private static MarkdownTable commits(Map<Contender, Results> results) {
        var table = new MarkdownTable(
                "Transactions of 100 random keys, in elapsed microseconds each. A ratio above 1 is faster than RocksDB.",
                "Store",
                "Read and write",
                "Ratio",
                "Two threads",
                "Ratio",
                "Write only",
                "Ratio",
                "Two threads",
                "Ratio");
        results.forEach((contender, own) -> {
            Results peer = contender.isPeer() ? null : results.get(contender.peer());
            List<String> cells = new ArrayList<>(List.of(contender.title));
            for (String figure : List.of("update 1", "update 2", "write 1", "write 2")) {
                cells.add(own.get(figure).withSpread());
                cells.add(peer == null ? "" : peer.get(figure).over(own.get(figure)));
            }
            table.row(cells.toArray(String[]::new));
        });
        return table;
    }

    private static MarkdownTable speeds(Map<Contender, Results> results) {
        var table = new MarkdownTable(
                "Batches of 1,000 and scans, in ns a row.", "Work", "No snapshot", "With a snapshot", "Speed kept");
        results.forEach((contender, own) -> {
            for (String work : List.of("OVERWRITE", "INSERT", "REMOVE", "getAll", "scan")) {
                Samples without = own.get(work + " without");
                Samples with = own.get(work + " with");
                table.row(
                        Options.label(contender) + ", " + work.toLowerCase(Locale.ROOT),
                        without.withSpread(),
                        with.withSpread(),
                        Math.round(100 * without.median() / with.median()) + "%");
            }
        });
        return table;
    }

    private static MarkdownTable costs(Map<Contender, Results> results) {
        var table = new MarkdownTable(
                "An empty transaction, and what a snapshot retains of 1 KB values that each have 16 bytes changed.",
                "Store",
                "Begin and close, ns",
                "Retained, % of the values");
        results.forEach((contender, own) -> table.row(
                contender.title,
                own.get("open").withSpread(),
                Samples.format(own.get("retained").median())));
        return table;
    }
}
