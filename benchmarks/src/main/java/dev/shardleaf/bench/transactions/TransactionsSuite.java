package dev.shardleaf.bench.transactions;

import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** Runs {@code ./shardleaf-bench transactions}. */
public final class TransactionsSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench transactions [options]
              --contenders LIST  any of tree,hash,rocksdb,rocksdb-hash (default: all)
              --entries N        entries in the store (default: 2000000)
              --forks N          fresh JVMs for each figure (default: 1)
            """ + Jmh.USAGE;

    /** In the order of the table's columns. */
    private static final List<Kind> KINDS =
            List.of(new Kind(true, 1), new Kind(true, 2), new Kind(false, 1), new Kind(false, 2));

    private record Kind(boolean reads, int threads) {
        String figure() {
            return (reads ? "update " : "write ") + threads;
        }
    }

    private final List<Contender> contenders;
    private final int entries;
    private final Jmh jmh;
    private final int forks;

    private TransactionsSuite(Options options) {
        contenders = options.choices("--contenders", Contender.class);
        entries = options.number("--entries", 10_000, 2_000_000);
        jmh = new Jmh(options);
        forks = options.number("--forks", 1, 1);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, TransactionsSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        var results = new EnumMap<Contender, Results>(Contender.class);
        for (int fork = 0; fork < forks; fork++) {
            for (Kind kind : KINDS) {
                for (Contender contender : Turns.of(contenders, fork)) {
                    measure(contender, kind, results.computeIfAbsent(contender, unused -> new Results()));
                }
            }
        }
        System.out.println(commits(results));
    }

    private void measure(Contender contender, Kind kind, Results results) throws IOException {
        try (var scratch = new Scratch()) {
            ChainedOptionsBuilder fork = jmh.fork(CommitBenchmark.class, Setting.jvmFlags("1g"))
                    .param("contender", contender.name())
                    .param("entries", Integer.toString(entries))
                    .param("reads", Boolean.toString(kind.reads()))
                    .param("directory", scratch.directory().toString())
                    .threads(kind.threads());
            for (IterationResult iteration : Jmh.run(contender.title + ": " + kind.figure(), fork)) {
                // JMH gives one thread's time for a transaction.
                Jmh.sample(
                        results,
                        contender.title,
                        kind.figure(),
                        iteration.getPrimaryResult().getScore() / kind.threads());
            }
        }
    }

    private MarkdownTable commits(Map<Contender, Results> results) {
        var table = new MarkdownTable(
                        String.format(
                                Locale.ROOT,
                                "Transactions of 100 random keys among %,d, in elapsed microseconds each. A ratio above 1 is faster than RocksDB.",
                                entries),
                        "Store",
                        "Read and write",
                        "Ratio",
                        "Two threads",
                        "Ratio",
                        "Write only",
                        "Ratio",
                        "Two threads",
                        "Ratio")
                .named("transactions");
        results.forEach((contender, own) -> {
            Results peer = contender.isPeer() ? null : results.get(contender.peer());
            List<String> cells = new ArrayList<>(List.of(contender.title));
            for (String figure : KINDS.stream().map(Kind::figure).toList()) {
                cells.add(own.get(figure).withSpread());
                cells.add(peer == null ? "" : peer.get(figure).over(own.get(figure)));
            }
            table.row(cells.toArray(String[]::new));
        });
        return table;
    }
}
