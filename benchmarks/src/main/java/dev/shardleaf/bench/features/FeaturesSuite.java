package dev.shardleaf.bench.features;

import static java.util.stream.Collectors.joining;

import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs {@code ./shardleaf-bench features}. */
public final class FeaturesSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench features [options]
              --cases LIST     cases, like scan.prefix, or groups, like scan (default: all)
              --entries N      rows of a loaded table (default: 200000)
              --forks N        fresh JVMs for each case (default: 1)
              --millis N       the length of an iteration (default: 100, and 240 to warm up)
            """ + Jmh.USAGE + "Cases:\n"
            + Case.all().stream()
                    .map(each ->
                            "  %-24s %s\n".formatted(each.name(), each.feature().title()))
                    .collect(joining());
    private static final int USUAL_ENTRIES = 200_000;
    private static final List<String> SIDES = List.of("feature", "plain");

    private record Outcome(Case of, Samples feature, Samples plain) {
        double ratio() {
            return feature.median() / plain.median();
        }
    }

    private final Jmh jmh;
    private final List<String> words;
    private final int entries;
    private final int forks;
    private final int millis;

    private FeaturesSuite(Options options) {
        jmh = new Jmh(options);
        words = options.list("--cases", List.of());
        entries = options.number("--entries", Rows.ROUND, USUAL_ENTRIES);
        forks = options.number("--forks", 1, 1);
        millis = options.number("--millis", 1, 0);
        for (String word : words) {
            if (Case.all().stream().noneMatch(each -> each.goesBy(word))) {
                throw new UsageException("There is no case or group '" + word + "'.");
            }
        }
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, FeaturesSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        var outcomes = new ArrayList<Outcome>();
        for (Case each : Case.all()) {
            if (words.isEmpty() || words.stream().anyMatch(each::goesBy)) {
                outcomes.add(measure(each));
            }
        }
        outcomes.sort(Comparator.comparingDouble(Outcome::ratio).reversed());
        String caption = String.format(
                Locale.ROOT,
                "Tables of %,d rows, in ns a row. A ratio is the feature's time over the plain operation's.",
                entries);
        // Only a whole run of the usual size replaces the table in the docs.
        var table = new MarkdownTable(caption, "Case", "Ratio", "Feature", "Its time", "Plain operation", "Its time")
                .named("features" + (words.isEmpty() ? "" : "-chosen")
                        + (entries == USUAL_ENTRIES ? "" : "-" + entries));
        for (Outcome outcome : outcomes) {
            table.row(
                    "`" + outcome.of().name() + "`",
                    outcome.feature().over(outcome.plain()),
                    outcome.of().feature().title(),
                    outcome.feature().withSpread(),
                    outcome.of().plain().title(),
                    outcome.plain().withSpread());
        }
        System.out.println(table);
    }

    private Outcome measure(Case each) throws IOException {
        var results = new Results();
        for (int number = 0; number < forks; number++) {
            try (var scratch = new Scratch()) {
                ChainedOptionsBuilder fork = jmh.fork(FeaturesBenchmark.class, List.of())
                        .param("name", each.name())
                        .param("entries", Integer.toString(entries))
                        .param("directory", scratch.directory().toString());
                if (millis > 0) {
                    fork.warmupTime(TimeValue.milliseconds(millis)).measurementTime(TimeValue.milliseconds(millis));
                }
                List<IterationResult> iterations = Jmh.run(each.name(), fork);
                for (int i = 0; i < iterations.size(); i++) {
                    Jmh.sample(results, each.name(), SIDES.get(i % 2), Jmh.counter(iterations.get(i), "rows"));
                }
            }
        }
        return new Outcome(each, results.get(SIDES.get(0)), results.get(SIDES.get(1)));
    }
}
