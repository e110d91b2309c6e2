package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.AtomicWrite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every kind of write at once, in a store at its cap. Listeners rebuild each table from its changes, and check that each change
 * follows from the one before. No write may be refused, and no closure may run twice.
 */
class EvictionModelTest {
    private static final boolean LONG = Boolean.getBoolean("shardleaf.long");
    private static final int WRITERS = 4;
    private static final int STEPS = LONG ? 1_500 : 150;
    private static final int KEYS = 3_000;

    private final TestClock clock = new TestClock();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();

    /** Stands for a failure of the system, such as a lack of memory. */
    private static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("shardleaf.seeds", LONG ? 96 : 2));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void listenersHearOfEveryChangeInItsOrder(long seed) throws Exception {
        var random = new SplittableRandom(seed);
        int pageBytes = random.nextBoolean() ? 512 : 4096;
        int cap = pageBytes * (64 << random.nextInt(5));
        try (Store store = clock.openWithoutThread(cap, pageBytes)) {
            LocalStore.catalogOf(store).startEvicting();
            List<Table<Long, byte[]>> tables = new ArrayList<>();
            List<Map<Long, byte[]>> mirrors = new ArrayList<>();
            List<Subscription> subscriptions = new ArrayList<>();
            for (IndexKind index : IndexKind.values()) {
                int partitions = List.of(1, 2, 16, 1024).get(random.nextInt(4));
                tables.add(table(
                        store,
                        index.name(),
                        TableOptions.defaults().index(index).partitions(partitions)));
                mirrors.add(new ConcurrentHashMap<>());
                subscriptions.add(mirror(tables.get(tables.size() - 1), mirrors.get(tables.size() - 1)));
            }
            Table<Long, byte[]> kept = store.table("kept", Codecs.LONG, Codecs.BYTES);
            if (seed % 2 == 1) {
                AtomicInteger allocations = new AtomicInteger();
                LocalStore.catalogOf(store).pool().beforeAllocation(() -> {
                    if (allocations.incrementAndGet() % 499 == 0) {
                        throw new Fault();
                    }
                });
            }

            List<SplittableRandom> randoms =
                    Stream.generate(random::split).limit(WRITERS).toList();
            new Race()
                    .workers(WRITERS, number -> {
                        for (int step = 0; step < STEPS; step++) {
                            try {
                                write(store, tables.get(step % 2), kept, randoms.get(number), cap);
                            } catch (Fault e) {
                                // What was written before it must have been heard all the same.
                            }
                        }
                    })
                    .finish();

            LocalStore.catalogOf(store).pool().beforeAllocation(() -> {});
            store.removeExpired();
            subscriptions.forEach(Subscription::close);
            assertThat(faults).isEmpty();
            for (int i = 0; i < tables.size(); i++) {
                Map<Long, byte[]> mirror = mirrors.get(i);
                assertThat(tables.get(i).size()).isEqualTo(mirror.size());
                tables.get(i).asMap().forEach((key, value) -> assertTrue(Arrays.equals(value, mirror.get(key))));
            }
            assertThat(store.stats().evictions()).isPositive();
            store.verify();
            store.tableNames().forEach(store::dropTable);
            assertThat(store.stats().usedBytes()).isZero();
        }
    }

    private void write(
            Store store, Table<Long, byte[]> table, Table<Long, byte[]> kept, SplittableRandom random, int cap) {
        long key = random.nextLong(KEYS);
        List<Long> keys =
                random.longs(random.nextInt(100), 0, KEYS).distinct().boxed().toList();
        byte[] any = value(key, random, cap / 3);
        switch (random.nextInt(24)) {
            case 0, 1, 2 -> {
                Batch<Long, byte[]> batch = table.newBatch();
                for (long each : keys) {
                    switch (random.nextInt(4)) {
                        case 0 -> batch.remove(each);
                        case 1 -> batch.put(each, value(each, random, cap / 200), Duration.ofSeconds(1));
                        default -> batch.put(each, value(each, random, cap / 200));
                    }
                }
                table.write(batch);
            }
            case 3, 4, 5 -> invokeAll(table, keys, random, cap);
            case 6, 7 -> table.invoke(key, (unused, old) -> any);
            case 8, 9 -> kept.invoke(key % 4, (own, old) -> value(own, random, cap / 32));
            case 10 -> clock.advance(Duration.ofMillis(300));
            case 11 -> store.removeExpired();
            case 12 -> store.compact();
            case 13 -> table.partition(table.partitionOf(key)).own();
            case 14 -> {
                try (Loader<Long, byte[]> loader = table.loader()) {
                    keys.forEach(each -> loader.put(each, value(each, random, cap / 200)));
                } catch (ShardleafException e) {
                    throw e.getCause() instanceof Fault fault ? fault : e;
                }
            }
            case 15 -> {
                try (BulkLoad<Long, byte[]> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
                    try (BulkLoad.Writer<Long, byte[]> writer = load.writer()) {
                        writer.put(key, value(key, random, cap / 200));
                    }
                    load.commit();
                }
            }
            case 16 -> commit(store, table, kept, key, random, cap);
            default -> table.put(key, any);
        }
    }

    private void invokeAll(Table<Long, byte[]> table, List<Long> keys, SplittableRandom random, int cap) {
        List<Long> asked = new ArrayList<>();
        table.invokeAll(keys, (key, old) -> {
            asked.add(key);
            return switch (random.nextInt(4)) {
                case 0 -> old;
                case 1 -> null;
                default -> value(key, random, cap / 200);
            };
        });
        assertThat(asked.stream().sorted().toList())
                .isEqualTo(keys.stream().sorted().toList());
    }

    /** Commits as a follower does, with no snapshot that could fail. */
    private static void commit(
            Store store,
            Table<Long, byte[]> table,
            Table<Long, byte[]> kept,
            long key,
            SplittableRandom random,
            int cap) {
        try (AtomicWrite write = AtomicWrite.borrow()) {
            for (Table<Long, byte[]> each : List.of(table, kept)) {
                RawTable raw = LocalStore.catalogOf(store).find(each.name());
                RowEncoder rows = new RowEncoder(new RowBuffer());
                long own = each.equals(kept) ? key % 4 : key;
                rows.addPut(
                        raw.pageBytes(),
                        Codecs.LONG,
                        own,
                        Codecs.BYTES,
                        value(own, random, cap / 32),
                        raw.defaultDeadline());
                write.add(raw, rows.rows());
            }
            write.run((partition, rows, from, to) -> {});
        }
    }

    private Subscription mirror(Table<Long, byte[]> table, Map<Long, byte[]> rows) {
        return table.listen(change -> {
            byte[] previous =
                    change.value() == null ? rows.remove(change.key()) : rows.put(change.key(), change.value());
            if (!Arrays.equals(previous, change.previous())) {
                faults.add(change.cause() + " of key " + change.key() + " in " + table.name());
            }
        });
    }

    private static Table<Long, byte[]> table(Store store, String name, TableOptions options) {
        return store.table(name, Codecs.LONG, Codecs.BYTES, options.evictWhenFull(true));
    }

    private static byte[] value(long key, SplittableRandom random, int maxBytes) {
        return Stamped.value(key, random.nextInt(), (int) Math.pow(maxBytes, random.nextDouble()));
    }
}
