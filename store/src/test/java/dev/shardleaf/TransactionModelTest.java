package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded histories of transactions and plain writes, against snapshot isolation as it is defined: a transaction reads a copy
 * of the tables from its start, and commits unless a key that it wrote has changed since then.
 */
class TransactionModelTest {
    private static final int KEYS = 400;
    private static final boolean LONG = Boolean.getBoolean("shardleaf.long");

    private record Key(int table, long key) {}

    private final class Open {
        final Transaction transaction;
        final long began = time;
        final List<NavigableMap<Long, String>> sees = new ArrayList<>();
        final Map<Key, @Nullable String> writes = new HashMap<>();

        Open(Store store) {
            transaction = store.begin();
            committed.forEach(rows -> sees.add(new TreeMap<>(rows)));
        }

        void note(Key key, @Nullable String value) {
            writes.put(key, value);
            sees.get(key.table()).compute(key.key(), (same, old) -> value);
        }
    }

    private final List<NavigableMap<Long, String>> committed =
            List.of(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    private final Map<Key, Long> changedAt = new HashMap<>();
    private final List<Table<Long, String>> tables = new ArrayList<>();
    private long time;
    private int commits;
    private int conflicts;

    static LongStream seeds() {
        return LongStream.range(0, LONG ? 200 : 2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void historiesAreSnapshotIsolated(long seed) {
        var random = new SplittableRandom(seed);
        try (Store store = Store.builder().maxMemory(64 << 20).pageSize(512).open()) {
            tables.add(Views.table(store, "one", IndexKind.TREE, 1));
            tables.add(Views.table(store, "many", IndexKind.TREE, 10));
            tables.add(Views.table(store, "hash", IndexKind.HASH, 3));
            List<Open> open = new ArrayList<>();
            for (int step = 0; step < 2_500; step++) {
                int choice = random.nextInt(20);
                if (open.isEmpty() || (choice < 4 && open.size() < 6)) {
                    open.add(new Open(store));
                } else if (choice < 6) {
                    writePlainly(random);
                } else if (choice < 9) {
                    end(open.remove(random.nextInt(open.size())), random);
                } else {
                    use(open.get(random.nextInt(open.size())), random);
                }
                if (step % 200 == 0) {
                    store.verify();
                }
            }
            open.forEach(each -> end(each, random));
            for (int table = 0; table < tables.size(); table++) {
                assertEquals(
                        committed.get(table), Views.rowsOf(tables.get(table).scan()));
            }
            assertThat(Math.min(commits, conflicts)).isGreaterThan(30);
            assertThat(store.stats().commits()).isEqualTo(commits);
            assertThat(store.stats().conflicts()).isEqualTo(conflicts);
            assertThat(Views.snapshotsOf(store).oldVersionBytes()).isZero();
            store.verify();
        }
    }

    private void use(Open open, SplittableRandom random) {
        int number = random.nextInt(tables.size());
        Table<Long, String> table = tables.get(number);
        NavigableMap<Long, String> sees = open.sees.get(number);
        Map<Long, String> next = new HashMap<>();
        random.longs(1 + random.nextInt(25), 0, KEYS)
                .forEach(key -> next.put(key, Views.nextValue(random, sees.get(key))));
        Map.Entry<Long, String> one = next.entrySet().iterator().next();
        switch (random.nextInt(7)) {
            case 0 -> {
                open.transaction.put(table, one.getKey(), one.getValue());
                open.note(new Key(number, one.getKey()), one.getValue());
            }
            case 1 -> {
                assertEquals(sees.containsKey(one.getKey()), open.transaction.remove(table, one.getKey()));
                open.note(new Key(number, one.getKey()), null);
            }
            case 2, 3 -> {
                open.transaction.putAll(table, next);
                next.forEach((key, value) -> open.note(new Key(number, key), value));
            }
            case 4 -> {
                open.transaction.removeAll(table, next.keySet());
                next.keySet().forEach(key -> open.note(new Key(number, key), null));
            }
            default -> Views.checkReads(open.transaction, table, sees, random, KEYS);
        }
    }

    private void writePlainly(SplittableRandom random) {
        Key key = new Key(random.nextInt(tables.size()), random.nextInt(KEYS));
        Table<Long, String> table = tables.get(key.table());
        String old = committed.get(key.table()).get(key.key());
        assertEquals(old, table.get(key.key()));
        String value = random.nextInt(3) == 0 ? null : Views.nextValue(random, old);
        if (value == null) {
            table.remove(key.key());
        } else {
            table.put(key.key(), value);
        }
        apply(key, value);
    }

    private void end(Open open, SplittableRandom random) {
        try (Transaction transaction = open.transaction) {
            List<Key> lost = open.writes.keySet().stream()
                    .filter(key -> changedAt.getOrDefault(key, 0L) > open.began)
                    .toList();
            if (random.nextInt(8) == 0) {
                return;
            }
            if (lost.isEmpty()) {
                transaction.commit();
                open.writes.forEach(this::apply);
                commits++;
                return;
            }
            ConflictException conflict = catchThrowableOfType(ConflictException.class, transaction::commit);
            assertThat(lost)
                    .anyMatch(key -> tables.get(key.table()).name().equals(conflict.table())
                            && conflict.key().equals(key.key()));
            conflicts++;
        }
    }

    private void apply(Key key, @Nullable String value) {
        if (value != null || committed.get(key.table()).containsKey(key.key())) {
            changedAt.put(key, ++time);
            committed.get(key.table()).compute(key.key(), (same, old) -> value);
        }
    }
}
