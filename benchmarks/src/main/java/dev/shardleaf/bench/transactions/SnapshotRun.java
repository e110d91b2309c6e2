package dev.shardleaf.bench.transactions;

import dev.shardleaf.Batch;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.Samples;
import dev.shardleaf.bench.harness.Turns;
import dev.shardleaf.bench.harness.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Times writes and reads with and without a snapshot, in turns, and weighs the old versions of large values. */
final class SnapshotRun {
    static final int BATCH = 1_000;
    static final int LARGE_ROWS = 100_000;
    static final int LARGE_BYTES = 1024;
    static final int CHANGED_BYTES = 16;

    /** A phase writes this share of the entries, under one snapshot or none. */
    static final int PHASES_PER_TABLE = 4;

    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 3;

    /** In the order of a round, which leaves the table with the keys that it had. */
    enum Write {
        OVERWRITE,
        INSERT,
        REMOVE
    }

    private final ShardleafTransactions shardleaf;
    private final Store store;
    private final Table<Long, byte[]> table;
    private final int entries;
    private final Map<String, List<Double>> samples = new HashMap<>();
    private long draws;
    private long unusedEntry;

    private SnapshotRun(IndexKind index, int entries) {
        this.shardleaf = new ShardleafTransactions(index);
        this.store = shardleaf.store;
        this.table = shardleaf.table;
        this.entries = entries;
        this.unusedEntry = entries;
    }

    /** Takes the kind of index, and the entries. */
    public static void main(String[] args) {
        Forked.run(() -> Forked.report(new SnapshotRun(IndexKind.valueOf(args[0]), Integer.parseInt(args[1])).run()));
    }

    private Map<String, Double> run() {
        byte[] value = new byte[CommitRun.VALUE_BYTES];
        for (int entry = 0; entry < entries; entry++) {
            shardleaf.load(Keys.at(entry), Values.fill(value, Keys.at(entry), Values.LOADED));
        }
        shardleaf.settle();
        for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
            for (boolean underSnapshot : Turns.of(List.of(false, true), round)) {
                for (Write write : Write.values()) {
                    time(write + (underSnapshot ? " with" : " without"), entries / PHASES_PER_TABLE, () -> {
                        try (Snapshot unused = underSnapshot ? store.snapshot() : null) {
                            write(write);
                        }
                    });
                }
                unusedEntry += entries / PHASES_PER_TABLE;
            }
            read();
            if (round < WARM_UP_ROUNDS) {
                samples.clear();
            }
        }
        Map<String, Double> figures = new HashMap<>();
        samples.forEach((name, nanos) -> figures.put(name, new Samples(nanos).median()));
        figures.put("retained", retainedPercent());
        store.verify();
        return figures;
    }

    private void write(Write write) {
        Batch<Long, byte[]> batch = table.newBatch();
        byte[] value = new byte[CommitRun.VALUE_BYTES];
        for (int row = 0, rows = entries / PHASES_PER_TABLE; row < rows; row++) {
            long key = write == Write.OVERWRITE ? randomKey() : Keys.at(unusedEntry + row);
            batch = write == Write.REMOVE ? batch.remove(key) : batch.put(key, Values.fill(value, key, Values.LOADED));
            if (batch.size() == BATCH || row + 1 == rows) {
                table.write(batch);
                batch.clear();
            }
        }
    }

    /** Reads the table, and a snapshot since which a hundredth of it has been overwritten. */
    private void read() {
        time(
                "open",
                BATCH,
                () -> IntStream.range(0, BATCH).forEach(i -> store.begin().close()));
        try (Snapshot snapshot = store.snapshot()) {
            Batch<Long, byte[]> batch = table.newBatch();
            LongStream.generate(this::randomKey)
                    .limit(entries / 100)
                    .forEach(key -> batch.put(key, Values.fill(new byte[CommitRun.VALUE_BYTES], key, Values.LOADED)));
            table.write(batch);
            int lookups = entries / 20 / BATCH * BATCH + BATCH;
            time("getAll without", lookups, () -> getAll(lookups, table::getAll));
            time("getAll with", lookups, () -> getAll(lookups, keys -> snapshot.getAll(table, keys)));
            time("scan without", entries, () -> scan(table.scan()));
            time("scan with", entries, () -> scan(snapshot.scan(table)));
        }
    }

    private void getAll(int lookups, Function<List<Long>, List<byte @Nullable []>> lookUp) {
        for (int done = 0; done < lookups; done += BATCH) {
            List<Long> keys =
                    LongStream.generate(this::randomKey).limit(BATCH).boxed().toList();
            List<byte @Nullable []> values = lookUp.apply(keys);
            for (int i = 0; i < BATCH; i++) {
                Values.check(values.get(i), CommitRun.VALUE_BYTES, keys.get(i), Values.LOADED);
            }
        }
    }

    private void scan(Cursor<Long, byte[]> cursor) {
        int rows = 0;
        for (; cursor.next(); rows++) {
            Values.check(cursor.value(), CommitRun.VALUE_BYTES, cursor.key(), Values.LOADED);
        }
        if (rows != entries) {
            throw new IllegalStateException("A scan found " + rows + " rows, not " + entries + ".");
        }
    }

    /** Returns the pages that a snapshot keeps in use, as a share of the values that have changed. */
    private double retainedPercent() {
        table.clear();
        byte[] value = new byte[LARGE_BYTES];
        for (int entry = 0; entry < LARGE_ROWS; entry++) {
            table.put(Keys.at(entry), Values.fill(value, Keys.at(entry), Values.LOADED));
        }
        long before = store.stats().usedBytes();
        try (Snapshot snapshot = store.snapshot()) {
            for (int entry = 0; entry < LARGE_ROWS; entry++) {
                Values.fill(value, Keys.at(entry), Values.LOADED);
                int from = Keys.pick(entry, LARGE_BYTES - CHANGED_BYTES);
                for (int i = from; i < from + CHANGED_BYTES; i++) {
                    value[i] = (byte) ~value[i];
                }
                table.put(Keys.at(entry), value);
            }
            for (int entry = 0; entry < LARGE_ROWS; entry++) {
                Values.check(snapshot.get(table, Keys.at(entry)), LARGE_BYTES, Keys.at(entry), Values.LOADED);
            }
            snapshot.scan(table).next(); // That moves the versions which are still queued on the heap to pages.
            return 100.0 * (store.stats().usedBytes() - before) / LARGE_ROWS / LARGE_BYTES;
        }
    }

    private long randomKey() {
        return Keys.at(Keys.pick(draws++, entries));
    }

    private void time(String name, int rows, Runnable work) {
        long start = System.nanoTime();
        work.run();
        samples.computeIfAbsent(name, unused -> new ArrayList<>()).add((System.nanoTime() - start) / (double) rows);
    }
}
