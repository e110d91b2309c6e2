package dev.shardleaf.bench.bulk;

import dev.shardleaf.bench.bulk.BulkRun.Order;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Runs {@code ./shardleaf-bench bulk}. */
public final class BulkSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench bulk [options]
              --parts LIST       any of scattered,sorted (default: both)
              --contenders LIST  any of shardleaf,shardleaf-native,shardleaf-unsafe,lmdb,rocksdb,mvstore,skiplist,
                                 chronicle
                                 (default: all; shardleaf-native and shardleaf-unsafe run from JDK 22 on)
              --entries N        entries in the store, rounded down to thousands (default: 5000000)
              --forks N          fresh JVMs for each part and contender (default: 3)
            """;

    private final List<Order> parts;
    private final List<Contender> contenders;
    private final int entries;
    private final int forks;

    private BulkSuite(Options options) {
        parts = options.choices("--parts", Order.class);
        contenders = options.choices("--contenders", Contender.class).stream()
                .filter(Contender::appliesToThisJdk)
                .toList();
        entries = BulkRun.wholeBatches(options.number("--entries", 10 * BulkRun.BATCH, 5_000_000));
        forks = options.number("--forks", 1, 3);
        if (contenders.isEmpty()) {
            throw new UsageException(
                    "shardleaf-native and shardleaf-unsafe need JDK 22 or later. Choose one with --jdk.");
        }
    }

    public static void main(String[] args) throws IOException {
        Options.readOrExit(args, USAGE, BulkSuite::new).run();
    }

    private void run() throws IOException {
        System.out.println(Setting.describe());
        for (Order order : parts) {
            String label = Options.label(order);
            String caption = String.format(
                    Locale.ROOT, "%,d %s keys with 100-byte values, 1,000 to a batch, in ns a row.", entries, label);
            List<String> figures = order == Order.SORTED
                    ? List.of(BulkRun.LOAD, BulkRun.SECOND_LOAD, BulkRun.SCAN)
                    : List.of(BulkRun.GET_ALL, BulkRun.PUT_ALL, BulkRun.PUT_ALL_NEW, BulkRun.SCAN);
            new Race(contenders, forks, BulkRun.class, order, entries).print("bulk-" + label, caption, figures);
        }
    }
}
