package dev.shardleaf.bench.features;

import static dev.shardleaf.bench.features.Plain.GET;
import static dev.shardleaf.bench.features.Plain.HASH;
import static dev.shardleaf.bench.features.Plain.MANY_TREES;
import static dev.shardleaf.bench.features.Plain.PUT;
import static dev.shardleaf.bench.features.Plain.TREE;
import static dev.shardleaf.bench.features.Plain.WRITE;
import static dev.shardleaf.bench.features.Plain.on;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import dev.shardleaf.bench.harness.Values;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A table's calls on single keys and batches, its map, its partitions, a second thread and a directory. */
final class TableCases {
    /** The rows that a thread does between two meetings with the other, which then cost little. */
    private static final int THREAD_ROWS = 20_000;

    private static final int LARGE_VALUE_BYTES = 100_000;

    private TableCases() {}

    static List<Case> all() {
        return List.of(
                new Case("table.get-buffer", on("`get` into a buffer", TableCases::getsIntoBuffer), GET),
                new Case(
                        "table.invoke",
                        on(
                                "`invoke`",
                                rows -> rows.updates((key, value) -> rows.table.invoke(key, (same, old) -> value))),
                        PUT),
                new Case(
                        "table.replace",
                        on(
                                "`replace`",
                                rows -> rows.updates((key, value) ->
                                        Rows.expect(1, rows.table.replace(key, value, value) ? 1 : 0, "row replaced"))),
                        PUT),
                new Case("table.remove", on("`remove`, or a `put` of its key", TableCases::removesAndPuts), PUT),
                new Case("table.large-values", largeValues(LARGE_VALUE_BYTES), largeValues(1_000)),
                new Case("batch.get-1", on("`getAll` of 1", rows -> rows.getAlls(1, rows.table::getAll)), GET),
                new Case("batch.write-1", on("`write(batch)` of 1", rows -> rows.batchUpdates(1)), PUT),
                new Case("batch.write-10", on("`write(batch)` of 10", rows -> rows.batchUpdates(10)), PUT),
                new Case(
                        "batch.write-100000",
                        on("`write(batch)` of 100,000", rows -> rows.batchUpdates(100_000)),
                        WRITE),
                new Case("batch.put-all", on("`putAll` of a new map", TableCases::putsOfMaps), WRITE),
                new Case(
                        "batch.invoke-all",
                        on(
                                "`invokeAll`",
                                rows -> Rows.repeat(
                                        Rows.ROUND,
                                        () -> rows.table.invokeAll(rows.oldKeys(Rows.ROUND), (key, old) -> old))),
                        WRITE),
                new Case("map.get", on("`asMap().get`", rows -> rows.gets(rows.table.asMap()::get)), GET),
                new Case(
                        "map.put",
                        onMap(
                                "`asMap().put`",
                                (rows, map) -> rows.updates((key, value) -> Rows.check(key, map.put(key, value)))),
                        PUT),
                new Case(
                        "map.ceiling",
                        onMap(
                                "`asMap().ceilingEntry`",
                                (rows, map) -> rows.gets(key -> Objects.requireNonNull(map.ceilingEntry(key))
                                        .getValue())),
                        GET),
                new Case("partitions.get", on("`get`, 256 partitions", MANY_TREES, Rows::gets), GET),
                new Case(
                        "partitions.write",
                        on("`write(batch)`, 256 partitions", MANY_TREES, rows -> rows.batchUpdates(Rows.ROUND)),
                        WRITE),
                new Case(
                        "partitions.tables",
                        new Side("`put`, spread over 1,000 tables", TableCases::putsToManyTables),
                        PUT),
                twoThreads("threads.get", "`get`", TREE, Rows::gets),
                twoThreads("threads.put", "`put`", TREE, Rows::updates),
                twoThreads("threads.put-hash", "`put`, hash", HASH, Rows::updates),
                twoThreads("threads.write", "`write(batch)`", TREE, rows -> rows.batchUpdates(Rows.ROUND)),
                new Case(
                        "directory.put",
                        new Side(
                                "`put`, `BACKGROUND`",
                                site -> site.loadedInDirectory(Durability.BACKGROUND)
                                        .updates()),
                        PUT),
                new Case(
                        "directory.write",
                        new Side(
                                "`write(batch)`, `WRITTEN`",
                                site -> site.loadedInDirectory(Durability.WRITTEN)
                                        .batchUpdates(Rows.ROUND)),
                        WRITE));
    }

    private static Side onMap(String title, BiFunction<Rows, ConcurrentNavigableMap<Long, byte[]>, Work> work) {
        return on(title, rows -> work.apply(rows, rows.table.asMap()));
    }

    private static Case twoThreads(String name, String title, TableOptions options, Function<Rows, Work> work) {
        Function<Rows, Work> one = rows -> rows.apart(own -> Rows.upTo(THREAD_ROWS, work.apply(own)));
        var both = new Side(title + ", each of two threads", site -> site.together(2, one.apply(site.loaded(options))));
        return new Case(name, both, on(title, options, one));
    }

    private static Work getsIntoBuffer(Rows rows) {
        ByteBuffer buffer = ByteBuffer.allocate(Rows.VALUE_BYTES);
        return rows.gets(key -> rows.table.get(key, buffer.clear()) == Rows.VALUE_BYTES ? buffer.array() : null);
    }

    private static Work removesAndPuts(Rows rows) {
        return Rows.repeat(2, () -> {
            long key = rows.oldKey();
            Rows.expect(1, rows.table.remove(key) ? 1 : 0, "row removed");
            rows.table.put(key, rows.valueOf(key));
        });
    }

    private static Work putsOfMaps(Rows rows) {
        return Rows.repeat(Rows.ROUND, () -> {
            var map = new HashMap<Long, byte[]>(2 * Rows.ROUND);
            rows.put(Rows.ROUND, rows::oldKey, (key, value) -> map.put(key, value.clone()));
            rows.table.putAll(map);
        });
    }

    /** Both sizes work on the same number of bytes, and count a thousand of them as a row. */
    private static Side largeValues(int bytes) {
        return new Side(String.format(Locale.ROOT, "`put` and `get` of %,d bytes, for each 1,000", bytes), site -> {
            Table<Long, byte[]> table = site.empty().table;
            int keys = Math.max(1, (int) ((long) site.entries * Rows.VALUE_BYTES / bytes));
            byte[] value = new byte[bytes];
            var random = new SplittableRandom(1);
            return Rows.repeat(bytes / 1_000, () -> {
                long key = random.nextInt(keys);
                table.put(key, Values.fill(value, key, Values.LOADED));
                Values.check(table.get(key), bytes, key, Values.LOADED);
            });
        });
    }

    private static Work putsToManyTables(Site site) {
        Rows rows = site.empty();
        List<Table<Long, byte[]>> tables = IntStream.range(0, 1_000)
                .mapToObj(number -> rows.store.table("t" + number, Codecs.LONG, Codecs.BYTES))
                .toList();
        BiConsumer<Long, byte[]> put =
                (key, value) -> tables.get(Math.floorMod(key, tables.size())).put(key, value);
        rows.put(site.entries, rows::newKey, put);
        return rows.updates(put);
    }
}
