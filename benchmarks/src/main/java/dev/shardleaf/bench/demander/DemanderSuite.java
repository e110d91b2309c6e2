package dev.shardleaf.bench.demander;

import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** Runs {@code ./shardleaf-bench demander}. */
public final class DemanderSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench demander [options]
              --sizes LIST  entry sizes in bytes, key included, like 44-104,140-340 (default: nine, up to 100-32000)
              --forks N     fresh JVMs for each size and strategy (default: 2)
            """ + Jmh.USAGE;
    private static final String SINGLE = "single";
    private static final String BATCH = "batch";

    /** The default sizes, with the saving that Ignite's batch prototype (IEP-32) published for each. */
    private static final Map<String, String> PROTOTYPE_SAVINGS = new LinkedHashMap<>();

    static {
        PROTOTYPE_SAVINGS.put("44-104", "43%");
        PROTOTYPE_SAVINGS.put("140-340", "37%");
        PROTOTYPE_SAVINGS.put("340-740", "34%");
        PROTOTYPE_SAVINGS.put("740-1240", "28%");
        for (String sizes : List.of("1240-3040", "2000-3000", "1040-8040", "4040-16040", "100-32000")) {
            PROTOTYPE_SAVINGS.put(sizes, "10% or less");
        }
    }

    private final List<SizeRange> entrySizes;
    private final int forks;
    private final Jmh jmh;

    private DemanderSuite(Options options) {
        entrySizes = options.list("--sizes", List.copyOf(PROTOTYPE_SAVINGS.keySet())).stream()
                .map(SizeRange::parse)
                .toList();
        if (entrySizes.stream()
                .anyMatch(sizes -> sizes.min() < Long.BYTES || sizes.max() > DemanderBenchmark.MAX_ENTRY_BYTES)) {
            throw new UsageException("An entry includes its key, so --sizes goes from %d to %d bytes."
                    .formatted(Long.BYTES, DemanderBenchmark.MAX_ENTRY_BYTES));
        }
        forks = options.number("--forks", 1, 2);
        jmh = new Jmh(options);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, DemanderSuite::new).run();
    }

    private void run() throws IOException {
        var table = new MarkdownTable(
                        "Handling one supply message of 100 entries, in microseconds.",
                        "Entry bytes",
                        "Row by row",
                        "Batch",
                        "Saving",
                        "Saving of Ignite's prototype")
                .named("demander");
        for (SizeRange sizes : entrySizes) {
            var results = new Results();
            for (int fork = 0; fork < forks; fork++) {
                for (String strategy : Turns.of(List.of(SINGLE, BATCH), fork)) {
                    measure(sizes, strategy, results);
                }
            }
            Samples single = results.get(SINGLE);
            Samples batch = results.get(BATCH);
            table.row(
                    sizes.toString(),
                    single.withSpread(),
                    batch.withSpread(),
                    String.format(Locale.ROOT, "%.0f%%", 100 * (1 - batch.median() / single.median())),
                    PROTOTYPE_SAVINGS.getOrDefault(sizes.toString(), ""));
        }
        System.out.print(Setting.describe());
        System.out.printf("Samples are JMH iterations. Fresh JVMs for each figure: %d.%n%n%s%n", forks, table);
    }

    private void measure(SizeRange sizes, String strategy, Results results) throws IOException {
        String subject = strategy + " at " + sizes;
        ChainedOptionsBuilder fork = jmh.fork(DemanderBenchmark.class, Setting.jvmFlags("1g"))
                .param("entryBytes", sizes.toString())
                .param("rowByRow", Boolean.toString(strategy.equals(SINGLE)));
        for (IterationResult iteration : Jmh.run(subject, fork)) {
            Jmh.sample(results, subject, strategy, iteration.getPrimaryResult().getScore());
        }
    }
}
