package dev.shardleaf.bench.transactions;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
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
              --contenders LIST  any of tree,hash,rocksdb,rocksdb-hash (default: all)
              --entries N        entries in the store (default: 2000000)
              --transactions N   transactions for each figure (default: 3000)
              --forks N          fresh JVMs for each figure (default: 3)
            """;

    private final List<Contender> contenders;
    private final int entries;
    private final int transactions;
    private final int forks;

    private TransactionsSuite(Options options) {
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
        System.out.println(commits(Turns.take(contenders, forks, this::measure)));
    }

    private Map<String, Double> measure(Contender contender) throws IOException {
        try (var scratch = new Scratch();
                var fork = new Fork(
                        contender.title,
                        Setting.jvmFlags("1g"),
                        CommitRun.class,
                        contender,
                        entries,
                        transactions,
                        scratch.directory())) {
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
}
