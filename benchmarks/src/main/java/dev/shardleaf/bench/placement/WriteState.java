package dev.shardleaf.bench.placement;

import dev.shardleaf.Batch;
import dev.shardleaf.Loader;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Samples;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Measures what writers hold while they work: heap for each partition, and pages ahead of need. */
final class WriteState {
    private static final int PARTITIONS = 10_000;
    private static final int ROWS_PER_LOADER = 250_000;

    private WriteState() {}

    /** Writes one row to each partition, and weighs what stays reachable. */
    static MarkdownTable perPartition() {
        var table = new MarkdownTable("One row for each of 10,000 partitions.", "What", "Heap bytes a partition");
        try (var site = new Site(1 << 30, TableOptions.defaults().partitions(PARTITIONS))) {
            var keyOf = new HashMap<Integer, Long>();
            for (long key = 0; keyOf.size() < PARTITIONS; key++) {
                keyOf.put(site.table.partitionOf(key), key);
            }
            List<Long> keys = List.copyOf(keyOf.values());
            String partitions = weigh(() -> write(site, keys).size());
            table.row(
                    "Off: a write scope for each partition",
                    weigh(() ->
                            keys.stream().map(key -> write(site, List.of(key))).toList()));
            table.row("On: one scope for the batch, its rows included", weigh(() -> write(site, keys)));
            table.row("A partition that holds rows, for as long as it does", partitions);
        }
        return table;
    }

    /** Has each writer load its own ascending keys, and counts how often the next row lies on a page that is not the next. */
    static MarkdownTable loaders() {
        var table = new MarkdownTable(
                "16 writers, each with 250,000 ascending keys of its own.",
                "Writers",
                "Pages in a contiguous run",
                "A loader's peak, KiB",
                "Reserved and unused at the end, MiB");
        table.row(load("Off: single puts, 1 partition", 1, false));
        table.row(load("On: 16 loaders, 1 partition", 1, true));
        table.row(load("On: 16 loaders, 10,000 partitions", PARTITIONS, true));
        return table;
    }

    private static String[] load(String label, int partitions, boolean withLoaders) {
        try (var site = new Site(4L << 30, TableOptions.defaults().partitions(partitions))) {
            var peakBytes = new LongAccumulator(Math::max, 0);
            Site.onAllWriters(writer -> {
                Loader<Long, byte[]> loader =
                        site.table.loader(LoaderOptions.defaults().parallelism(1));
                BiConsumer<Long, byte[]> put = withLoaders ? loader::put : site.table::put;
                keysOf(writer).forEach(key -> put.accept(key, Site.value(key, Site.VALUE_BYTES)));
                loader.close();
                peakBytes.accumulate(loader.stats().peakBytes());
            });
            return new String[] {
                label,
                partitions == 1 ? Samples.format(meanRunPages(site)) : "",
                withLoaders ? Samples.format(peakBytes.get() / 1024.0) : "",
                Samples.format((site.store.stats().reservedBytes() - site.usedBytes()) / (double) (1 << 20))
            };
        }
    }

    private static double meanRunPages(Site site) {
        long pages = 0;
        long runs = 0;
        for (int writer = 0; writer < Site.WRITERS; writer++) {
            int[] ids = keysOf(writer).mapToInt(site::pageOf).distinct().toArray();
            pages += ids.length;
            runs += IntStream.range(0, ids.length)
                    .filter(i -> i == 0 || ids[i] != ids[i - 1] + 1)
                    .count();
        }
        return pages / (double) runs;
    }

    private static LongStream keysOf(int writer) {
        return LongStream.range((long) writer * ROWS_PER_LOADER, (writer + 1L) * ROWS_PER_LOADER);
    }

    private static Batch<Long, byte[]> write(Site site, List<Long> keys) {
        Batch<Long, byte[]> batch = site.table.newBatch();
        keys.forEach(key -> batch.put(key, Site.value(key, Long.BYTES)));
        site.table.write(batch);
        return batch;
    }

    private static String weigh(Supplier<Object> work) {
        long before = liveHeapBytes();
        Object held = work.get();
        try {
            return Samples.format((liveHeapBytes() - before) / (double) PARTITIONS);
        } finally {
            Reference.reachabilityFence(held);
        }
    }

    private static long liveHeapBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
