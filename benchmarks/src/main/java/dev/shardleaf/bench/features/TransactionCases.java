package dev.shardleaf.bench.features;

import static dev.shardleaf.bench.features.Plain.GET;
import static dev.shardleaf.bench.features.Plain.GET_ALL;
import static dev.shardleaf.bench.features.Plain.HASH;
import static dev.shardleaf.bench.features.Plain.PUT;
import static dev.shardleaf.bench.features.Plain.SCAN;
import static dev.shardleaf.bench.features.Plain.TREE;
import static dev.shardleaf.bench.features.Plain.WRITE;
import static dev.shardleaf.bench.features.Plain.on;

import dev.shardleaf.Codecs;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.features.Case.Side;
import dev.shardleaf.bench.features.Case.Work;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Snapshots and transactions. */
final class TransactionCases {
    private static final int SCAN_ROWS = 5;

    private TransactionCases() {}

    static List<Case> all() {
        Function<Rows, Work> writes = rows -> rows.batchUpdates(Rows.ROUND);
        return List.of(
                new Case(
                        "snapshot.get",
                        reading(
                                "A snapshot's `get`",
                                TREE,
                                (rows, snapshot) -> rows.gets(key -> snapshot.get(rows.table, key))),
                        GET),
                new Case(
                        "snapshot.get-all",
                        reading(
                                "A snapshot's `getAll`",
                                TREE,
                                (rows, snapshot) ->
                                        rows.getAlls(Rows.ROUND, keys -> snapshot.getAll(rows.table, keys))),
                        GET_ALL),
                new Case("snapshot.scan", reading("A snapshot's scan", TREE, TransactionCases::scans), SCAN),
                new Case(
                        "snapshot.scan-hash",
                        reading("A snapshot's scan, hash", HASH, TransactionCases::scans),
                        on("A full scan, hash", HASH, rows -> rows.scans(rows.table::scan))),
                new Case("snapshot.put", writing("`put`", TREE, Rows::updates), PUT),
                new Case("snapshot.write", writing("`write(batch)`", TREE, writes), WRITE),
                new Case(
                        "snapshot.write-hash",
                        writing("`write(batch)`, hash", HASH, writes),
                        on("`write(batch)`, hash", HASH, writes)),
                new Case("transaction.put-1", on("Transactions of 1 put", rows -> commits(rows, 1)), PUT),
                new Case(
                        "transaction.put-1000",
                        on("Transactions of 1,000 puts", rows -> commits(rows, Rows.ROUND)),
                        WRITE),
                new Case("transaction.tables", commitsBeside(1_000), commitsBeside(1)),
                new Case("transaction.scans", putsAndScans(10_000), putsAndScans(100)));
    }

    /** The snapshot is older than a change to one row in a hundred. */
    private static Side reading(String title, TableOptions options, BiFunction<Rows, Snapshot, Work> work) {
        return new Side(title, site -> {
            Rows rows = site.loaded(options);
            Snapshot snapshot = site.closeLater(rows.store.snapshot());
            byte[] newer = new byte[Rows.VALUE_BYTES];
            rows.oldKeys(site.entries / 100).forEach(key -> rows.table.put(key, newer));
            return work.apply(rows, snapshot);
        });
    }

    private static Work scans(Rows rows, Snapshot snapshot) {
        return rows.scans(() -> snapshot.scan(rows.table));
    }

    /** Each snapshot lasts for a quarter as many writes as there are rows, so most of them save an old version. */
    private static Side writing(String title, TableOptions options, Function<Rows, Work> work) {
        return new Side(title + ", a snapshot open", site -> {
            Rows rows = site.loaded(options);
            Work writes = Rows.upTo(site.entries / 4, work.apply(rows));
            return () -> {
                try (Snapshot snapshot = rows.store.snapshot()) {
                    int written = writes.run();
                    long key = rows.oldKey();
                    Rows.check(key, snapshot.get(rows.table, key));
                    return written;
                }
            };
        });
    }

    private static Work commits(Rows rows, int putsEach) {
        return Rows.repeat(
                putsEach,
                () -> rows.store.transact(transaction ->
                        rows.put(putsEach, rows::oldKey, (key, value) -> transaction.put(rows.table, key, value))));
    }

    private static Side commitsBeside(int otherTables) {
        return new Side(
                String.format(Locale.ROOT, "Commits, with other tables changed under a snapshot: %,d", otherTables),
                site -> {
                    Rows rows = site.empty().load(100);
                    List<Table<Long, Long>> others = IntStream.range(0, otherTables)
                            .mapToObj(number -> rows.store.table("t" + number, Codecs.LONG, Codecs.LONG))
                            .toList();
                    site.closeLater(rows.store.snapshot());
                    others.forEach(table -> table.put(0L, 0L));
                    return commits(rows, 1);
                });
    }

    private static Side putsAndScans(int writesEach) {
        return new Side(
                String.format(Locale.ROOT, "A put and a scan of 5, in transactions of %,d", writesEach), site -> {
                    Rows rows = site.empty();
                    rows.write(site.entries + SCAN_ROWS, new AtomicLong()::getAndIncrement);
                    var random = new SplittableRandom(1);
                    int writes = Math.min(writesEach, site.entries);
                    return Rows.repeat(
                            writes,
                            () -> rows.store.transact(transaction ->
                                    rows.put(writes, () -> random.nextInt(site.entries), (key, value) -> {
                                        transaction.put(rows.table, key, value);
                                        Rows.expect(
                                                SCAN_ROWS,
                                                Rows.read(
                                                        transaction.scan(rows.table, key, key + SCAN_ROWS),
                                                        Integer.MAX_VALUE),
                                                "rows");
                                    })));
                });
    }
}
