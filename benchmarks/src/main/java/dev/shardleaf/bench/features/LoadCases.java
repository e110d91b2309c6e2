package dev.shardleaf.bench.features;

import static dev.shardleaf.bench.features.Plain.HASH;
import static dev.shardleaf.bench.features.Plain.TREE;
import static dev.shardleaf.bench.features.Plain.on;

import dev.shardleaf.Appender;
import dev.shardleaf.BulkLoad;
import dev.shardleaf.Loader;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The ways to add rows. Each fills an empty table, counts its rows, and clears it again. */
final class LoadCases {
    /** Adds this many rows to the empty table. */
    @FunctionalInterface
    private interface Fill {
        void add(Rows rows, int count);
    }

    private static final int FEW = 10;
    private static final int MANY_THREADS = 16;

    private LoadCases() {}

    static List<Case> all() {
        Side batches = filling("`write(batch)`, new keys", TREE, LoadCases::inBatches);
        Side ascending = filling(
                "`put`, ascending keys",
                TREE,
                (rows, count) -> rows.put(count, new AtomicLong()::incrementAndGet, rows.table::put));
        Side fewInABatch = on("`write(batch)` of 10", rows -> rows.batchUpdates(FEW));
        Side appender = filling("An appender", TREE, LoadCases::byAppender);
        return List.of(
                new Case(
                        "load.loader",
                        filling("A loader", TREE, (rows, count) -> byLoader(rows, count, rows::newKey)),
                        batches),
                new Case(
                        "load.loader-10",
                        on("A loader for 10 rows", rows -> Rows.repeat(FEW, () -> byLoader(rows, FEW, rows::oldKey))),
                        fewInABatch),
                new Case(
                        "load.bulk",
                        filling("A bulk load", TREE, (rows, count) -> inBulk(rows, count, rows::newKey)),
                        batches),
                new Case(
                        "load.bulk-hash",
                        filling("A bulk load, hash", HASH, (rows, count) -> inBulk(rows, count, rows::newKey)),
                        filling("`write(batch)`, new keys, hash", HASH, LoadCases::inBatches)),
                new Case(
                        "load.bulk-10",
                        on("A bulk load of 10 rows", rows -> Rows.repeat(FEW, () -> inBulk(rows, FEW, rows::oldKey))),
                        fewInABatch),
                new Case(
                        "load.append",
                        filling(
                                "`append`",
                                TREE,
                                (rows, count) ->
                                        rows.put(count, rows::newKey, (unused, value) -> rows.table.append(value))),
                        ascending),
                new Case(
                        "load.appenders-16",
                        new Side("16 appenders, for a row of any", LoadCases::manyAppenders),
                        appender),
                new Case(
                        "threads.append",
                        new Side("An appender, each of two threads", site -> appenders(site, 2, site.entries)),
                        appender));
    }

    private static Side filling(String title, TableOptions options, Fill fill) {
        return new Side(title, site -> {
            Rows rows = site.empty(Store.builder(), options);
            return thenClear(rows, 1, adding(rows, site.entries, fill));
        });
    }

    private static Work manyAppenders(Site site) {
        Work each = appenders(site, MANY_THREADS, site.entries / MANY_THREADS);
        return () -> MANY_THREADS * each.run();
    }

    private static Work appenders(Site site, int threads, int rowsEach) {
        Rows rows = site.empty();
        Work one = rows.apart(own -> adding(own, rowsEach, LoadCases::byAppender));
        return thenClear(rows, threads, site.together(threads, one));
    }

    private static Work adding(Rows rows, int count, Fill fill) {
        return () -> {
            fill.add(rows, count);
            return count;
        };
    }

    private static Work thenClear(Rows rows, int threads, Work fill) {
        return () -> {
            int added = fill.run();
            Rows.expect((long) threads * added, rows.table.size(), "rows");
            rows.table.clear();
            return added;
        };
    }

    private static void inBatches(Rows rows, int count) {
        for (int left = count; left > 0; left -= Rows.ROUND) {
            rows.write(Math.min(left, Rows.ROUND), rows::newKey);
        }
    }

    private static void byLoader(Rows rows, int count, LongSupplier keys) {
        try (Loader<Long, byte[]> loader = rows.table.loader()) {
            rows.put(count, keys, loader::put);
        }
    }

    private static void inBulk(Rows rows, int count, LongSupplier keys) {
        try (BulkLoad<Long, byte[]> load = rows.table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (BulkLoad.Writer<Long, byte[]> writer = load.writer()) {
                rows.put(count, keys, writer::put);
            }
            load.commit();
        }
    }

    private static void byAppender(Rows rows, int count) {
        try (Appender<byte[]> appender = rows.table.appender()) {
            rows.put(count, rows::newKey, (unused, value) -> appender.append(value));
        }
    }
}
