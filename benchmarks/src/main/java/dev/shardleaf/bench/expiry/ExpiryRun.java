package dev.shardleaf.bench.expiry;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Values;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Times one table's puts, gets and scan, with or without deadlines and a listener, and then the removal of its rows. */
final class ExpiryRun {
    enum Kind {
        PLAIN,
        DEADLINES,
        LISTENER
    }

    static final String PUT = "`put`, new keys";
    static final String OVERWRITE = "`put`, overwriting";
    static final String GET = "`get`";
    static final String SCAN = "Scan";
    static final String REMOVE = "Removing half: `removeAll` by 1,000, or expiry";
    static final String BYTES = "Bytes per entry";

    private static final int VALUE_BYTES = 100;
    private static final int BATCH = 1000;
    private static final Duration HOUR = Duration.ofHours(1);

    private final Kind kind;
    private final int entries;
    private final byte[] value = new byte[VALUE_BYTES];
    private final Map<String, Double> figures = new HashMap<>();

    /** Added to the system's time, which is read as users' stores read it. */
    private volatile long skippedMillis;

    private ExpiryRun(Kind kind, int entries) {
        this.kind = kind;
        this.entries = entries;
    }

    /** Takes the kind, the index and the entry count. */
    public static void main(String[] args) {
        Forked.run(() -> {
            var run = new ExpiryRun(Kind.valueOf(args[0]), Integer.parseInt(args[2]));
            run.measure(IndexKind.valueOf(args[1])); // To warm up.
            run.measure(IndexKind.valueOf(args[1]));
            Forked.report(run.figures);
        });
    }

    private void measure(IndexKind index) {
        skippedMillis = 0;
        InstantSource clock = () -> Instant.ofEpochMilli(System.currentTimeMillis() + skippedMillis);
        try (Store store = Store.builder().clock(clock).open()) {
            Table<Long, byte[]> table = store.table(
                    "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().index(index));
            if (kind == Kind.LISTENER) {
                table.listen(change -> {});
            }
            time(PUT, entries, () -> putAll(table, Values.LOADED));
            figures.put(BYTES, store.stats().usedBytes() / (double) entries);
            time(OVERWRITE, entries, () -> putAll(table, 1));
            time(GET, entries, () -> getAll(table));
            time(SCAN, entries, () -> scan(table));
            time(REMOVE, entries / 2, () -> removeHalf(store, table));
            if (table.size() != entries / 2) {
                throw new IllegalStateException("The table has " + table.size() + " rows left of " + entries + ".");
            }
        }
    }

    /** Every other row expires an hour before its neighbours, so that expiry empties no page. */
    private void putAll(Table<Long, byte[]> table, int version) {
        Duration longer = HOUR.multipliedBy(2);
        for (int i = 0; i < entries; i++) {
            long key = Keys.at(i);
            if (kind == Kind.PLAIN) {
                table.put(key, Values.fill(value, key, version));
            } else {
                table.put(key, Values.fill(value, key, version), i % 2 == 0 ? HOUR : longer);
            }
        }
    }

    private void getAll(Table<Long, byte[]> table) {
        for (int i = 0; i < entries; i++) {
            long key = Keys.at(Keys.pick(i, entries));
            Values.check(table.get(key), VALUE_BYTES, key, 1);
        }
    }

    private static void scan(Table<Long, byte[]> table) {
        for (Cursor<Long, byte[]> row = table.scan(); row.next(); ) {
            Values.check(row.value(), VALUE_BYTES, row.key(), 1);
        }
    }

    private void removeHalf(Store store, Table<Long, byte[]> table) {
        if (kind != Kind.PLAIN) {
            skippedMillis = HOUR.toMillis();
            store.removeExpired();
            return;
        }
        for (int from = 0; from < entries; from += 2 * BATCH) {
            table.removeAll(IntStream.iterate(from, i -> i + 2)
                    .limit(BATCH)
                    .filter(i -> i < entries)
                    .mapToObj(Keys::at)
                    .toList());
        }
    }

    private void time(String what, int rows, Runnable work) {
        long start = System.nanoTime();
        work.run();
        figures.put(what, (System.nanoTime() - start) / (double) rows);
    }
}
