package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of write, beside snapshots that open and close in any order, each of which must stay a copy of the model. */
class SnapshotModelTest {
    private static final int KEYS = 300;
    private static final int STEPS = Boolean.getBoolean("shardleaf.long") ? 50_000 : 600;

    /** A snapshot with what it must show, and a cursor that takes a few steps between writes. */
    private static final class Open {
        final Snapshot snapshot;
        final NavigableMap<Long, String> rows;
        final Cursor<Long, String> cursor;
        final Map<Long, String> scanned = new HashMap<>();

        Open(Snapshot snapshot, Table<Long, String> table, NavigableMap<Long, String> rows) {
            this.snapshot = snapshot;
            this.rows = new TreeMap<>(rows);
            this.cursor = snapshot.scan(table);
        }

        void scan(int steps) {
            for (int i = 0; i < steps && cursor.next(); i++) {
                assertThat(scanned.put(cursor.key(), cursor.value())).isNull();
            }
        }

        void close() {
            scan(Integer.MAX_VALUE);
            assertEquals(rows, scanned);
            snapshot.close();
        }
    }

    @ParameterizedTest(name = "{0}, {1} partitions")
    @CsvSource({"TREE, 1", "TREE, 11", "HASH, 1", "HASH, 11"})
    void snapshotsNeverChange(IndexKind index, int partitions) {
        var random = new SplittableRandom(31L * partitions + index.name().hashCode());
        try (Store store = Store.builder().maxMemory(64 << 20).pageSize(512).open()) {
            Table<Long, String> table = Views.table(store, "t", index, partitions);
            NavigableMap<Long, String> model = new TreeMap<>();
            List<Open> open = new ArrayList<>();
            for (int step = 0; step < STEPS; step++) {
                write(store, table, model, random);
                if (random.nextInt(8) == 0) {
                    open.add(new Open(store.snapshot(), table, model));
                }
                if (random.nextInt(30) < open.size()) {
                    open.remove(random.nextInt(open.size())).close();
                    store.verify();
                }
                open.forEach(snapshot -> snapshot.scan(random.nextInt(8)));
                if (!open.isEmpty() && random.nextInt(3) == 0) {
                    Open some = open.get(random.nextInt(open.size()));
                    Views.checkReads(some.snapshot, table, some.rows, random, KEYS);
                }
            }
            open.forEach(Open::close);
            assertEquals(model, Views.rowsOf(table.scan()));
            assertThat(Views.snapshotsOf(store).oldVersionBytes()).isZero();
            store.verify();
        }
    }

    private static void write(
            Store store, Table<Long, String> table, NavigableMap<Long, String> model, SplittableRandom random) {
        Map<Long, String> next = new HashMap<>();
        random.longs(random.nextBoolean() ? 1 : 1 + random.nextInt(60), 0, KEYS)
                .forEach(key -> next.put(key, Views.nextValue(random, model.get(key))));
        int choice = random.nextInt(100);
        if (choice < 30) {
            table.putAll(next);
            model.putAll(next);
        } else if (choice < 45) {
            next.forEach((key, value) -> table.put(key, value, Duration.ofDays(1)));
            model.putAll(next);
        } else if (choice < 65) {
            table.invokeAll(next.keySet(), (key, old) -> key % 7 == choice % 7 ? null : next.get(key));
            next.forEach((key, value) -> model.compute(key, (same, old) -> key % 7 == choice % 7 ? null : value));
        } else if (choice < 78) {
            table.removeAll(next.keySet());
            model.keySet().removeAll(next.keySet());
        } else if (choice < 92) {
            try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
                try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                    next.forEach(writer::put);
                }
                load.commit();
            }
            model.putAll(next);
        } else if (choice < 95 && table.options().index() == IndexKind.TREE) {
            long from = random.nextInt(KEYS);
            table.removeRange(Range.between(from, from + 80));
            model.subMap(from, from + 80).clear();
        } else if (choice < 97) {
            store.compact();
        } else if (choice < 99) {
            int number = random.nextInt(table.options().partitions());
            table.partition(number).drop();
            table.partition(number).own();
            model.keySet().removeIf(key -> table.partitionOf(key) == number);
        } else {
            table.clear();
            model.clear();
        }
    }
}
