package dev.shardleaf.bench.blocks;

import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.SizeRange;
import java.io.IOException;
import java.util.List;

/** Runs {@code ./shardleaf-bench blocks}. */
public final class BlocksSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench blocks [options]
              --sizes LIST  value sizes in bytes (default: 100,140-240,800-1200)
              --entries N   timed rows, after as many to warm up; all must fit into 4 GiB (default: 1000000)
              --forks N     fresh JVMs for each size and contender (default: 3)
            """;

    private final List<SizeRange> valueSizes;
    private final int entries;
    private final int forks;

    private BlocksSuite(Options options) {
        valueSizes = options.list("--sizes", List.of("100", "140-240", "800-1200")).stream()
                .map(SizeRange::parse)
                .toList();
        entries = options.number("--entries", BlocksRun.BATCH, 1_000_000);
        forks = options.number("--forks", 1, 3);
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, BlocksSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        for (SizeRange sizes : valueSizes) {
            new Race(List.of(BlocksRun.Contender.values()), forks, BlocksRun.class, sizes, entries)
                    .print(
                            "blocks-" + sizes,
                            "Sorted keys with values of " + sizes + " bytes, 1,000 to a batch, in ns a row.",
                            List.of(BlocksRun.INSERT, BlocksRun.INDEX));
        }
    }
}
