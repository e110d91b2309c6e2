package dev.shardleaf.bench.resync;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Runs {@code ./shardleaf-bench resync}. */
public final class ResyncSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench resync [options]
              --rows LIST     rows in the table (default: 200000,20000000; the latter needs 8 GiB)
              --partitions N  (default: 256)
              --rounds N      timed rounds (default: 3)
            """;

    private static final String TABLE = "bench";
    private static final int VALUE_BYTES = 100;
    private static final int MISSED = 1_000;
    private static final int WARM_UP_ROWS = 2_000_000;

    private final List<String> sizes;
    private final int partitions;
    private final int rounds;

    private ResyncSuite(Options options) {
        sizes = options.list("--rows", List.of("200000", "20000000"));
        partitions = options.number("--partitions", 1, 256);
        rounds = options.number("--rounds", 1, 3);
    }

    public static void main(String[] args) {
        Options.readOrExit(args, USAGE, ResyncSuite::new).run();
    }

    private void run() {
        System.out.println(Setting.describe());
        var table = new MarkdownTable(
                        "A backup of %d partitions catches up. A ratio is that time over the full copy's."
                                .formatted(partitions),
                        "Table",
                        "Full copy, ms",
                        "1,000 missed, ms",
                        "Ratio",
                        "Bytes sent for each missed",
                        "All missed, ms",
                        "Ratio")
                .named("resync");
        for (String size : sizes) {
            for (IndexKind index : IndexKind.values()) {
                int rows = Integer.parseInt(size);
                Results results = new Pair(index, rows).measure();
                table.row(
                        String.format(Locale.ROOT, "%s, %,d rows", Options.label(index), rows),
                        results.get("copy").withSpread(),
                        results.get("few").withSpread(),
                        results.get("few").over(results.get("copy")),
                        results.get("bytes").withSpread(),
                        results.get("all").withSpread(),
                        results.get("all").over(results.get("copy")));
            }
        }
        System.out.println(table);
    }

    /** An owner and its backup, in this JVM. */
    private final class Pair {
        private final Store owner = Store.builder().open();
        private final Store backup = Store.builder().open();
        private final SupplyServer server =
                SupplyServer.builder(owner).token(TABLE).start();
        private final SplittableRandom random = new SplittableRandom(1);
        private final Table<Long, byte[]> table;
        private final int rows;

        Pair(IndexKind index, int rows) {
            this.rows = rows;
            table = owner.table(
                    TABLE,
                    Codecs.LONG,
                    Codecs.BYTES,
                    TableOptions.defaults().partitions(partitions).index(index));
        }

        Results measure() {
            var results = new Results();
            try (owner;
                    backup;
                    server) {
                writeAll();
                for (int round = -WARM_UP_ROWS / rows; round < rounds; round++) {
                    Map<String, Double> figures = round();
                    if (round >= 0) {
                        results.add(figures);
                    }
                }
            }
            return results;
        }

        private Map<String, Double> round() {
            backup.dropTable(TABLE);
            double copy = catchUp(Transfer.builder(backup, server.address(), TABLE));
            writeFew();
            double few = catchUp(Transfer.builder(backup, server.address(), TABLE));
            writeFew();
            var counting = new CountingConnector(server.address());
            catchUp(Transfer.builder(backup, counting, TABLE));
            checkEqual();
            writeAll();
            double all = catchUp(Transfer.builder(backup, server.address(), TABLE));
            return Map.of(
                    "copy",
                    copy,
                    "few",
                    few,
                    "all",
                    all,
                    "bytes",
                    (double) counting.bytes.get() / MISSED / (Long.BYTES + VALUE_BYTES));
        }

        private double catchUp(Transfer.Builder builder) {
            long start = System.nanoTime();
            try (Transfer transfer =
                    builder.token(TABLE).follow(true).replace(true).start()) {
                transfer.await(Duration.ofMinutes(10));
                return (System.nanoTime() - start) / 1e6;
            }
        }

        private void writeFew() {
            for (int i = 0; i < MISSED; i++) {
                long key = Keys.at(random.nextInt(rows));
                if (i % 4 == 0) {
                    table.remove(key);
                } else {
                    table.put(key, newValue());
                }
            }
        }

        private void writeAll() {
            byte[] value = newValue();
            Batch<Long, byte[]> batch = table.newBatch();
            for (int row = 1; row <= rows; row++) {
                batch.put(Keys.at(row - 1), value);
                if (row % 10_000 == 0 || row == rows) {
                    table.write(batch);
                    batch.clear();
                }
            }
        }

        private byte[] newValue() {
            byte[] value = new byte[VALUE_BYTES];
            random.nextBytes(value);
            return value;
        }

        private void checkEqual() {
            Table<Long, byte[]> copy = backup.table(TABLE, Codecs.LONG, Codecs.BYTES);
            if (IntStream.range(0, partitions)
                    .parallel()
                    .anyMatch(number -> table.partition(number).digest()
                            != copy.partition(number).digest())) {
                throw new IllegalStateException("The backup differs from its owner.");
            }
        }
    }
}
