package dev.shardleaf.bench.expiry;

import dev.shardleaf.IndexKind;
import dev.shardleaf.bench.expiry.ExpiryRun.Kind;
import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs {@code ./shardleaf-bench expiry}. */
public final class ExpirySuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench expiry [options]
              --indexes LIST   any of tree,hash (default: both)
              --entries N      rows in the table (default: 1000000)
              --forks N        fresh JVMs for each contender (default: 3)
            """;

    private final List<IndexKind> indexes;
    private final int entries;
    private final int forks;

    private ExpirySuite(Options options) {
        indexes = options.choices("--indexes", IndexKind.class);
        entries = options.number("--entries", 10_000, 1_000_000);
        forks = options.number("--forks", 1, 3);
    }

    public static void main(String[] args) throws IOException {
        ExpirySuite suite = Options.readOrExit(args, USAGE, ExpirySuite::new);
        System.out.println(Setting.describe());
        for (IndexKind index : suite.indexes) {
            System.out.println(suite.compare(index));
        }
    }

    private MarkdownTable compare(IndexKind index) throws IOException {
        Map<Kind, Results> results = Turns.take(List.of(Kind.values()), forks, kind -> {
            try (var fork =
                    new Fork(kind + " " + index, Setting.jvmFlags("1g"), ExpiryRun.class, kind, index, entries)) {
                return fork.report();
            }
        });
        var table = new MarkdownTable(
                String.format(
                        Locale.ROOT,
                        "%,d rows of 100 bytes in a %s table, on one thread, in ns a row.",
                        entries,
                        index),
                "Figure",
                "No deadlines",
                "Deadlines",
                "Ratio",
                "And a listener",
                "Ratio");
        for (String what : List.of(
                ExpiryRun.PUT, ExpiryRun.OVERWRITE, ExpiryRun.GET, ExpiryRun.SCAN, ExpiryRun.REMOVE, ExpiryRun.BYTES)) {
            List<Samples> its =
                    results.values().stream().map(result -> result.get(what)).toList();
            table.row(
                    what,
                    its.get(0).withSpread(),
                    its.get(1).withSpread(),
                    its.get(1).over(its.get(0)),
                    its.get(2).withSpread(),
                    its.get(2).over(its.get(0)));
        }
        return table;
    }
}
