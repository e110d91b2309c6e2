package dev.shardleaf.it.limits;

import static dev.shardleaf.it.limits.PastTheLimits.badArgument;
import static dev.shardleaf.it.limits.PastTheLimits.forEver;
import static dev.shardleaf.it.limits.PastTheLimits.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.AppenderOptions;
import dev.shardleaf.Batch;
import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Transaction;
import dev.shardleaf.core.RowBatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The limits of rows, batches, tables and settings. */
final class StoreLimits {
    private static final String QUARTER_OF_THE_HEAP = "%,d".formatted(PastTheLimits.HEAP_MEBIBYTES << 18);
    private static final byte[] CHUNK = new byte[100_000];

    private StoreLimits() {}

    static void passAll(Path directory) {
        try (Store store = Store.builder().maxMemory(16 << 20).open()) {
            rows(store);
            batches(store);
            tables(store);
            settings(store);
            store.verify();
        }
        closureResults(directory);
    }

    private static void rows(Store store) {
        Codec<Integer> chunks = new Codec<>() {
            @Override
            public void encode(Integer count, ByteSink sink) {
                IntStream.range(0, count).forEach(unused -> sink.putBytes(CHUNK, 0, CHUNK.length));
            }

            @Override
            public Integer decode(byte[] bytes, int offset, int length) {
                return length / CHUNK.length;
            }
        };
        Table<Integer, Integer> table = store.table("rows", chunks, chunks);
        badArgument("a key of 5 GB", "1,024", () -> table.put(50_000, 0));
        badArgument("a lookup of that key", "1,024", () -> table.get(50_000));
        badArgument("a value of 5 GB", "16,777,216", () -> table.put(0, 50_000));
        badArgument("that value from a closure", "16,777,216", () -> table.invoke(0, (key, old) -> 50_000));
        assertThat(table.size()).isZero();
    }

    private static void batches(Store store) {
        Table<Long, byte[]> table = store.table("batches", Codecs.LONG, Codecs.BYTES);
        badArgument("a batch", QUARTER_OF_THE_HEAP, () -> {
            Batch<Long, byte[]> batch = table.newBatch();
            forEver(key -> batch.put(key, CHUNK));
        });
        badArgument(
                "a putAll of 1 GB",
                QUARTER_OF_THE_HEAP,
                () -> table.putAll(
                        LongStream.range(0, 10_000).boxed().collect(Collectors.toMap(key -> key, key -> CHUNK))));
        badArgument(
                "an appendAll of 1 GB", QUARTER_OF_THE_HEAP, () -> table.appendAll(Collections.nCopies(10_000, CHUNK)));
        badArgument("a RowBatch", QUARTER_OF_THE_HEAP, () -> {
            RowBatch batch = RowBatch.create();
            forEver(unused -> batch.put(new byte[1], CHUNK));
        });
        try (Transaction transaction = store.begin()) {
            badArgument("a transaction", QUARTER_OF_THE_HEAP, () -> forEver(key -> transaction.put(table, key, CHUNK)));
        }
        assertThat(table.size()).isZero();
        refused("the memory cap", "16,777,216", StoreFullException.class, () -> forEver(key -> table.put(key, CHUNK)));
    }

    private static void closureResults(Path directory) {
        try (Store store = Store.builder()
                .directory(directory.resolve("store"))
                .durability(Durability.BACKGROUND)
                .maxMemory(1 << 30)
                .open()) {
            Table<Long, byte[]> table = store.table("results", Codecs.LONG, Codecs.BYTES);
            List<Long> keys = LongStream.range(0, 10_000).boxed().toList();
            badArgument("1 GB from closures", QUARTER_OF_THE_HEAP, () -> table.invokeAll(keys, (key, old) -> CHUNK));
            store.dropTable(table.name());
            store.verify();
        }
    }

    private static void tables(Store store) {
        TableOptions options = TableOptions.defaults();
        badArgument("a name", "255", () -> store.table("n".repeat(256), Codecs.LONG, Codecs.LONG));
        badArgument("partitions", "65536", () -> options.partitions(65_537));
        badArgument("metadata", "60,000", () -> options.metadata("m".repeat(60_001)));
        refused(
                "tables",
                "16,384",
                IllegalStateException.class,
                () -> forEver(number -> store.table("table " + number, Codecs.LONG, Codecs.LONG)));
    }

    private static void settings(Store store) {
        badArgument("a large page", "32768", () -> Store.builder().pageSize(65_536));
        badArgument(
                "a small cap",
                "4 pages",
                () -> Store.builder().maxMemory(3 * 4_096).open());
        badArgument("a sync interval", "an hour", () -> Store.builder().syncInterval(Duration.ofMinutes(61)));
        badArgument("a name in JMX", "255", () -> Store.builder().jmxName("n".repeat(256)));
        badArgument(
                "a loader's buffers",
                "1,073,741,824",
                () -> LoaderOptions.defaults().bufferBytes((1 << 30) + 1));
        badArgument("a loader's threads", "256", () -> LoaderOptions.defaults().parallelism(257));
        badArgument(
                "a reserve of ids",
                "1,000,000",
                () -> AppenderOptions.defaults().reserveFactor(1_000_001));
        badArgument("a map of pages", "1048576", () -> store.pageMap(Integer.MAX_VALUE));
    }
}
