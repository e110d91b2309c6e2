package dev.shardleaf.bench.rebalance;

import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Turns;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Runs {@code ./shardleaf-bench rebalance}. */
public final class RebalanceSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench rebalance [options]
              --sizes LIST       value sizes in bytes (default: 100,140-240,240-540,500-800,700-800,800-1200)
              --contenders LIST  any of shardleaf,shardleaf-64m,shardleaf-single,ignite,valkey,socket (default: all
                                 but valkey, which needs valkey-server on the path)
              --entries N        entries to move (default: 2000000, or 500 MB of values where that is fewer)
              --forks N          fresh pairs of JVMs for each size and contender (default: 3)
              --rounds N         transfers by each pair: a first round, then later ones (default: 4)
            """;
    private static final List<String> SIZES = List.of("100", "140-240", "240-540", "500-800", "700-800", "800-1200");
    private static final int STANDARD_ENTRIES = 0;

    private final List<Dataset> datasets;
    private final List<Contender> contenders;
    private final int forks;
    private final int rounds;

    private RebalanceSuite(Options options) {
        int entries = options.number("--entries", 1, STANDARD_ENTRIES);
        datasets = options.list("--sizes", SIZES).stream()
                .map(SizeRange::parse)
                .map(sizes -> entries == STANDARD_ENTRIES ? Dataset.standard(sizes) : new Dataset(entries, sizes))
                .toList();
        contenders =
                options.choices("--contenders", EnumSet.complementOf(EnumSet.of(Contender.VALKEY)), Contender.class);
        forks = options.number("--forks", 1, 3);
        rounds = options.number("--rounds", 2, 4);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, RebalanceSuite::new).run();
    }

    private void run() throws IOException {
        System.out.print(Setting.describe());
        System.out.printf(
                "Samples: %d of a first round, each from fresh JVMs, and %d of a later round.%n%n",
                forks, forks * (rounds - 1));
        for (Dataset dataset : datasets) {
            List<Series> all = contenders.stream()
                    .map(contender -> new Series(contender, dataset))
                    .toList();
            for (int fork = 0; fork < forks; fork++) {
                for (Series series : Turns.of(all, fork)) {
                    System.err.printf(
                            "Running %s at %s, %d of %d%n",
                            Options.label(series.contender), dataset.valueSizes(), fork + 1, forks);
                    series.run(rounds);
                }
            }
            printTimes(dataset, all);
            printCosts(all);
        }
    }

    private static void printTimes(Dataset dataset, List<Series> all) {
        var table = new MarkdownTable(
                        String.format(
                                Locale.ROOT,
                                "%,d entries with values of %s bytes. A ratio above 1 means that Shardleaf is that much faster.",
                                dataset.entries(),
                                dataset.valueSizes()),
                        "Nodes",
                        "First round, ms",
                        "Ratio",
                        "Later rounds, ms",
                        "Ratio",
                        "Later rounds, MB/s",
                        "Bytes per entry")
                .named("rebalance-" + dataset.valueSizes());
        double megabytes = dataset.payloadBytes() / 1e6;
        for (Series series : all) {
            Samples later = series.later.get(NodeRun.MILLIS);
            table.row(
                    series.contender.title,
                    series.first.get(NodeRun.MILLIS).withSpread(),
                    ratio(series, all.get(0), its -> its.first),
                    later.withSpread(),
                    ratio(series, all.get(0), its -> its.later),
                    Samples.format(megabytes / (later.median() / 1e3)),
                    String.format(
                            Locale.ROOT,
                            "%,.1f",
                            series.later.get(Series.BYTES_PER_ENTRY).median()));
        }
        System.out.println(table);
    }

    private static String ratio(Series theirs, Series base, Function<Series, Results> rounds) {
        return base.contender != Contender.SHARDLEAF || theirs.contender == Contender.SHARDLEAF
                ? ""
                : rounds.apply(theirs)
                        .get(NodeRun.MILLIS)
                        .over(rounds.apply(base).get(NodeRun.MILLIS));
    }

    private static void printCosts(List<Series> all) {
        var table = new MarkdownTable(
                        "The same rounds with the demander's start-up included: heap bytes allocated per row, and time.",
                        "Nodes",
                        "Supplier, first",
                        "Supplier, later",
                        "Demander, first",
                        "Demander, later",
                        "First, ms",
                        "Later, ms")
                .named("rebalance-costs-" + all.get(0).dataset.valueSizes());
        for (Series series : all) {
            if (series.contender == Contender.VALKEY) {
                continue; // Its JVMs are only clients.
            }
            table.row(
                    series.contender.title,
                    series.first.get(Series.SUPPLIER_HEAP_PER_ROW).withSpread(),
                    series.later.get(Series.SUPPLIER_HEAP_PER_ROW).withSpread(),
                    series.first.get(Series.DEMANDER_HEAP_PER_ROW).withSpread(),
                    series.later.get(Series.DEMANDER_HEAP_PER_ROW).withSpread(),
                    series.first.get(NodeRun.WALL_MILLIS).withSpread(),
                    series.later.get(NodeRun.WALL_MILLIS).withSpread());
        }
        System.out.println(table);
    }
}
