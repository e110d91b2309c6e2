package dev.shardleaf.bench.strategy;

import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.report.Recording;
import dev.shardleaf.bench.strategy.Contest.Strategy;
import dev.shardleaf.bench.strategy.Workload.Pattern;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Times the three write strategies and the store's own write path, for each kind of batch. */
public final class StrategySuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench strategy [options]
              --entries N        rows in the table (2000000)
              --values LIST      value sizes in bytes (100,1000)
              --partitions LIST  partition counts (1,1024)
              --samples N        samples of 100,000 rows for each figure (3)
            """;
    private static final int[] BATCH_SIZES = {1, 10, 100, 1000, 10_000, Workload.ROWS};

    private final int entries;
    private final List<String> valueSizes;
    private final List<String> partitionCounts;
    private final int samples;

    private StrategySuite(Options options) {
        entries = options.number("--entries", Workload.ROWS, 2_000_000);
        valueSizes = options.list("--values", List.of("100", "1000"));
        partitionCounts = options.list("--partitions", List.of("1", "1024"));
        samples = options.number("--samples", 1, 3);
    }

    public static void main(String[] args) {
        Options.readOrExit(args, USAGE, StrategySuite::new).run();
    }

    private void run() {
        System.out.println(Setting.describe());
        Workload workload = new Workload(entries);
        for (String valueBytes : valueSizes) {
            for (String partitions : partitionCounts) {
                try (var contest = new Contest(entries, Integer.parseInt(partitions), Integer.parseInt(valueBytes))) {
                    String caption = "Values of %s bytes, partitions: %s. Median ns per row, as A / B / C / **store**.";
                    System.out.println(table(caption.formatted(valueBytes, partitions), contest, workload));
                }
            }
        }
    }

    private MarkdownTable table(String caption, Contest contest, Workload workload) {
        Stream<String> labels = Stream.of(Pattern.values()).map(pattern -> pattern.label);
        var table = new MarkdownTable(
                caption, Stream.concat(Stream.of("Batch"), labels).toArray(String[]::new));
        for (Pattern warmUp : Pattern.values()) {
            cell(contest, workload, warmUp, 100);
        }
        for (int size : BATCH_SIZES) {
            Stream<String> cells = Stream.of(Pattern.values()).map(pattern -> cell(contest, workload, pattern, size));
            table.row(Stream.concat(Stream.of("%,d".formatted(size)), cells).toArray(String[]::new));
        }
        return table;
    }

    private String cell(Contest contest, Workload workload, Pattern pattern, int batchSize) {
        Map<Strategy, List<Double>> nanos = new EnumMap<>(Strategy.class);
        for (int sample = 0; sample < samples; sample++) {
            for (Strategy strategy : Strategy.values()) {
                double time =
                        contest.measure(strategy, workload.sample(pattern, batchSize), batchSize, pattern.addsKeys());
                Recording.sample(
                        strategy.name(), List.of(pattern.label, Integer.toString(batchSize)), Map.of("ns", time));
                nanos.computeIfAbsent(strategy, key -> new ArrayList<>()).add(time);
            }
        }
        Object[] medians = nanos.values().stream()
                .map(times -> new Samples(times).median())
                .toArray();
        return String.format(Locale.ROOT, "%.0f / %.0f / %.0f / **%.0f**", medians);
    }
}
