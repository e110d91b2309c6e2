package dev.shardleaf.bench.placement;

import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.util.List;

/** Runs each placement problem with its cure switched off, and then on. */
public final class PlacementSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench placement [options]
              --parts LIST  any of orders,growth,write-state,garbage (all)
              --orders N    orders of 5 to 15 lines in a table (200000)
              --cap-mib N   the memory cap of the store that is fragmented (128)
            """;

    private enum Part {
        ORDERS,
        GROWTH,
        WRITE_STATE,
        GARBAGE
    }

    private final List<Part> parts;
    private final int orders;
    private final long capBytes;

    private PlacementSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        orders = options.number("--orders", 1000, 200_000);
        capBytes = (long) options.number("--cap-mib", 4, 128) << 20;
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, PlacementSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        for (Part part : parts) {
            List<MarkdownTable> tables = switch (part) {
                case ORDERS -> List.of(RelatedRows.underChurn(orders));
                case GROWTH -> List.of(RelatedRows.underGrowth(orders));
                case WRITE_STATE -> List.of(WriteState.perPartition(), WriteState.loaders());
                case GARBAGE -> List.of(Garbage.cycles(capBytes), Garbage.residentMemory(), Garbage.window());
            };
            tables.forEach(System.out::println);
        }
    }
}
