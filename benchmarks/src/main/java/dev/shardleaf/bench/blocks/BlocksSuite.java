package dev.shardleaf.bench.blocks;

import dev.shardleaf.bench.blocks.BlocksBenchmark.Contender;
import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.SizeRange;
import java.io.IOException;
import java.util.List;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** Runs {@code ./shardleaf-bench blocks}. */
public final class BlocksSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench blocks [options]
              --sizes LIST  value sizes in bytes (default: 100,140-240,800-1200)
              --entries N   timed rows, after as many to warm up; all must fit into 4 GiB (default: 1000000)
              --forks N     fresh JVMs for each size, contender and call (default: 3)
            """ + Jmh.USAGE;
    private static final String INSERT = "`insertDataRows`";
    private static final String INDEX = "Tree `putAll`, or `put`";

    private final List<SizeRange> valueSizes;
    private final int entries;
    private final int forks;
    private final Jmh jmh;

    private BlocksSuite(Options options) {
        valueSizes = options.list("--sizes", List.of("100", "140-240", "800-1200")).stream()
                .map(SizeRange::parse)
                .toList();
        entries = options.number("--entries", BlocksBenchmark.BATCH, 1_000_000);
        forks = options.number("--forks", 1, 3);
        jmh = new Jmh(options);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, BlocksSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        for (SizeRange sizes : valueSizes) {
            new Race(
                            List.of(Contender.values()),
                            forks,
                            (contender, directory, results) -> measure(contender, sizes, directory, results))
                    .print(
                            "blocks-" + sizes,
                            "Sorted keys with values of " + sizes + " bytes, 1,000 to a batch, in ns a row.",
                            List.of(INSERT, INDEX));
        }
    }

    private void measure(Contender contender, SizeRange sizes, String directory, Results results) throws IOException {
        int batches = entries / BlocksBenchmark.BATCH;
        String subject = contender.title() + " at " + sizes;
        for (String call : List.of(INSERT, INDEX)) {
            ChainedOptionsBuilder fork = jmh.fork(BlocksBenchmark.class, contender.jvmFlags())
                    .param("contender", contender.name())
                    .param("valueBytes", sizes.toString())
                    .param("timesTree", Boolean.toString(call.equals(INDEX)))
                    .param("directory", directory)
                    .warmupBatchSize(batches)
                    .measurementBatchSize(batches);
            double nanos = Jmh.run(subject, fork).get(0).getPrimaryResult().getScore();
            Jmh.sample(results, subject, call, nanos / batches / BlocksBenchmark.BATCH);
        }
    }
}
