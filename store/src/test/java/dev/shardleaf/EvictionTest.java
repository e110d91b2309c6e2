package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.internal.LocalStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store promises about room, when tables evict. */
@Tag("slow")
class EvictionTest {
    private static final int CAP = 2 << 20;
    private static final TableOptions EVICTING = TableOptions.defaults().evictWhenFull(true);

    private final Store store = Store.builder().maxMemory(CAP).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        assertThat(store.stats().reservedBytes()).isLessThanOrEqualTo(CAP);
        store.tableNames().forEach(store::dropTable);
        assertThat(store.stats().usedBytes()).isZero();
        store.close();
    }

    @ParameterizedTest
    @CsvSource({"TREE,1", "TREE,16", "HASH,1", "HASH,16", "HASH,256"})
    void everyKindOfWriteIsAccepted(IndexKind index, int partitions) {
        Table<Long, byte[]> table = table("cache", EVICTING.index(index).partitions(partitions));
        var random = new SplittableRandom(partitions);
        Map<Long, byte[]> latest = new HashMap<>();
        for (int step = 0; step < 3_500; step++) {
            long key = random.nextLong(20_000);
            byte[] value =
                    Stamped.value(key, step, (int) Math.pow(step % 250 == 0 ? 500_000 : 8_000, random.nextDouble()));
            switch (random.nextInt(5)) {
                case 0 -> table.put(key, value);
                case 1 -> table.invoke(key, (unused, old) -> value);
                case 2 -> {
                    table.remove(key);
                    assertThat(table.putIfAbsent(key, value)).isNull();
                }
                case 3 -> {
                    Map<Long, byte[]> batch = new HashMap<>(Map.of(key, value));
                    random.longs(8, 0, 20_000).forEach(other -> batch.putIfAbsent(other, Stamped.value(other, 1, 90)));
                    table.putAll(batch);
                    latest.putAll(batch);
                }
                default -> {
                    latest.remove(key);
                    table.remove(key);
                    continue;
                }
            }
            latest.put(key, value);
            assertTrue(Arrays.equals(table.get(key), value), "step " + step);
        }
        assertThat(table.size()).isBetween(100L, latest.size() - 1L);
        table.asMap().forEach((key, value) -> assertTrue(Arrays.equals(value, latest.get(key)), "key " + key));
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aHugeValueDisplacesTinyRowsOfOtherPartitions(IndexKind index) {
        Table<Long, byte[]> tiny = table("tiny", EVICTING.index(index).partitions(8));
        fill(tiny, 0, 60_000, 0);
        byte[] huge = Stamped.value(1, 1, CAP - 8 * 4096 - CAP / 100);

        Table<Long, byte[]> other = table("other", EVICTING.index(index));
        other.put(1L, huge);

        assertTrue(Arrays.equals(other.get(1L), huge));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aValueThatCannotFitEvictsNothing(boolean targetEvicts) {
        Table<Long, byte[]> kept = table("kept", TableOptions.defaults());
        fill(kept, 0, 8_000, 100);
        Table<Long, byte[]> cache = table("cache", EVICTING);
        fill(cache, 0, 20_000, 100);
        long rows = cache.size();
        Table<Long, byte[]> target = targetEvicts ? cache : kept;
        byte[] tooLarge = new byte[CAP * 6 / 10];

        assertThatThrownBy(() -> target.put(-1L, tooLarge)).isInstanceOf(StoreFullException.class);
        assertThatThrownBy(() -> target.invoke(-1L, (key, old) -> tooLarge)).isInstanceOf(StoreFullException.class);

        assertThat(cache.size()).isEqualTo(rows);
        target.put(-1L, new byte[CAP * 4 / 10]);
        assertThat(cache.size()).isLessThan(rows);
    }

    @Test
    void aTableThatDoesNotEvictTakesItsRoomAndLosesNothing() {
        Table<Long, byte[]> cache = table("cache", EVICTING);
        Table<Long, byte[]> kept = table("kept", TableOptions.defaults());
        fill(cache, 0, 20_000, 100);
        fill(kept, 0, 12_000, 100);
        fill(cache, 20_000, 40_000, 100);

        assertThat(kept.size()).isEqualTo(12_000);
        assertThat(cache.size()).isGreaterThan(1_000);
        assertThatThrownBy(() -> fill(kept, 12_000, 20_000, 100)).isInstanceOf(StoreFullException.class);
        assertThat(cache.size()).isZero();
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aClosureRunsOnceThoughItsWriteHasToEvict(IndexKind index) {
        Table<Long, byte[]> table = table("cache", EVICTING.index(index).partitions(2));
        fill(table, 0, 20_000, 100);
        List<Long> keys = LongStream.range(100_000, 110_000).boxed().toList();
        List<Long> calls = new ArrayList<>();

        table.invokeAll(keys, (key, old) -> {
            calls.add(key);
            return Stamped.value(key, 1, 100);
        });

        assertThat(calls.stream().sorted().toList()).isEqualTo(keys);
        assertThat(table.getAll(keys).stream().filter(Objects::nonNull).count()).isGreaterThan(9_000);
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void batchesLoadersAndAppendsMayBeLargerThanTheStore(IndexKind index) {
        Table<Long, byte[]> table = table("cache", EVICTING.index(index).partitions(1));
        Batch<Long, byte[]> batch = table.newBatch();
        LongStream.range(0, 25_000).forEach(key -> batch.put(key, Stamped.value(key, 1, 100)));
        table.write(batch);
        assertThat(IntStream.range(0, 25_000)).allMatch(batch::applied);

        try (Loader<Long, byte[]> loader = table.loader()) {
            LongStream.range(25_000, 50_000).forEach(key -> loader.put(key, Stamped.value(key, 1, 100)));
        }
        table.asMap().forEach(Stamped::check);
        assertThat(table.size()).isGreaterThan(10_000);

        Table<Long, byte[]> log = table("log", EVICTING.index(index).partitions(1));
        for (int i = 0; i < 5_000; i++) {
            assertTrue(log.containsKey(log.append(new byte[500])));
        }
    }

    @Test
    void garbageElsewhereIsUsedBeforeAnythingIsEvicted() {
        Table<Long, byte[]> kept = table("kept", TableOptions.defaults());
        Table<Long, byte[]> cache = table("cache", EVICTING);
        fill(kept, 0, 12_000, 100);
        kept.removeAll(
                LongStream.range(0, 12_000).filter(key -> key % 4 > 0).boxed().toList());

        fill(cache, 0, 8_000, 100);

        assertThat(cache.size()).isEqualTo(8_000);
    }

    @Test
    void onlyPartitionsThatAreOwnedEvict() {
        Table<Long, byte[]> cache = table("cache", EVICTING.partitions(2));
        fill(cache, 0, 10_000, 100);
        LocalStore.catalogOf(store).find("cache").partition(0).seal(1);
        long sealedRows = cache.partition(0).size();

        fill(table("other", EVICTING), 0, 40_000, 100);

        assertThat(cache.partition(0).size()).isEqualTo(sealedRows);
        assertThat(cache.partition(1).size()).isLessThan(sealedRows / 2);
    }

    @Test
    void compactingGivesBackThePolicysPages() {
        Table<Long, byte[]> cache = table("cache", EVICTING);
        fill(cache, 0, 60_000, 0);
        cache.removeAll(cache.asMap().keySet().stream().skip(10).toList());

        store.compact();

        assertThat(store.stats().usedBytes()).isEqualTo(3 * 4096);
    }

    @ParameterizedTest
    @CsvSource({"TREE,1", "HASH,4"})
    void racingWritersAreNeverRefused(IndexKind index, int partitions) throws Exception {
        List<Table<Long, byte[]>> tables =
                List.of(table("one", EVICTING.index(index).partitions(partitions)), table("two", EVICTING));
        Table<Long, byte[]> kept = table("kept", TableOptions.defaults());
        new Race()
                .workers(4, number -> {
                    var random = new SplittableRandom(number);
                    for (int step = 0; step < 1_500; step++) {
                        long key = random.nextLong(50_000);
                        byte[] value = Stamped.value(key, step, (int) Math.pow(100_000, random.nextDouble()));
                        Table<Long, byte[]> table = tables.get(number % 2);
                        if (step % 3 == 0) {
                            table.invoke(key, (unused, old) -> value);
                        } else {
                            table.put(key, value);
                        }
                        kept.invoke(key % 8, (own, old) -> Stamped.value(own, 1, value.length / 8));
                    }
                })
                .meanwhile(() -> tables.get(0).asMap().forEach(Stamped::check))
                .meanwhile(() -> {
                    store.compact();
                    LockSupport.parkNanos(20_000_000);
                })
                .finish();
        assertThat(kept.size()).isEqualTo(8);
    }

    @Test
    void transactionsCommitInAFullStore() {
        Table<Long, byte[]> cache = table("cache", EVICTING);
        fill(cache, 0, 5_000, 400);
        for (long step = 0; step < 200; step++) {
            List<Long> keys = LongStream.range(0, 20)
                    .map(i -> -20 * cache.partition(0).position() - i)
                    .boxed()
                    .toList();
            store.transact(transaction -> keys.forEach(key -> transaction.put(cache, key, Stamped.value(key, 1, 400))));
            keys.forEach(key -> Stamped.check(key, cache.get(key)));
        }
    }

    @Test
    void aListenerAndTheStatisticsAccountForEveryRow() {
        Table<Long, byte[]> cache = table("cache", EVICTING.partitions(4));
        Set<Long> mirror = ConcurrentHashMap.newKeySet();
        try (Subscription subscription = cache.listen(change -> {
            if (change.cause() == Change.Cause.PUT) {
                mirror.add(change.key());
            } else if (change.cause() == Change.Cause.EVICTED) {
                mirror.remove(change.key());
            }
        })) {
            fill(cache, 0, 8_000, 400);
            cache.put(-1L, new byte[CAP / 2]);
            subscription.flush();
        }
        assertTrue(mirror.equals(cache.asMap().keySet()));
        assertThat(cache.stats().evictions()).isEqualTo(8_001 - cache.size());
    }

    @ParameterizedTest
    @CsvSource({"TREE,true", "HASH,true", "TREE,false", "HASH,false"})
    void expiredRowsGoBeforeAnyIsEvictedOrRefused(IndexKind index, boolean evicts) {
        var clock = new TestClock();
        try (Store timed = clock.openWithoutThread(CAP, 4096)) {
            Table<Long, byte[]> table = timed.table(
                    "cache",
                    Codecs.LONG,
                    Codecs.BYTES,
                    EVICTING.evictWhenFull(evicts).index(index).partitions(1));
            fill(table, 0, 500, 400);
            LongStream.range(500, 3_500).forEach(key -> table.put(key, new byte[400], Duration.ofSeconds(1)));
            clock.advance(Duration.ofSeconds(1));

            table.invoke(-1L, (key, old) -> new byte[CAP / 2]);
            fill(table, 3_500, 4_000, 400);

            assertThat(table.size()).isEqualTo(1_001);
            timed.verify();
        }
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aFullDirectoryReopensWithTheRowsThatItHad(IndexKind index, @TempDir Path directory) {
        Store.Builder builder = Store.builder().maxMemory(CAP).directory(directory.resolve("store"));
        Map<Long, Integer> lengths = new HashMap<>();
        try (Store durable = builder.open()) {
            Table<Long, byte[]> table = durable.table(
                    "cache", Codecs.LONG, Codecs.BYTES, EVICTING.index(index).partitions(4));
            var random = new SplittableRandom(1);
            for (int step = 0; step < 40; step++) {
                table.invokeAll(
                        random.longs(300, 0, 20_000).boxed().toList(),
                        (key, old) -> Stamped.value(key, 1, random.nextInt(900)));
            }
            table.asMap().forEach((key, value) -> lengths.put(key, value.length));
            durable.backup(directory.resolve("backup"));
        }
        for (String name : List.of("store", "backup")) {
            try (Store reopened = builder.directory(directory.resolve(name)).open()) {
                Table<Long, byte[]> table = reopened.table("cache", Codecs.LONG, Codecs.BYTES);
                assertThat(table.size()).isEqualTo(lengths.size());
                table.asMap().forEach((key, value) -> assertThat(value).hasSize(lengths.get(key)));
                table.put(-1L, new byte[CAP / 2]);
                reopened.verify();
            }
        }
    }

    private Table<Long, byte[]> table(String name, TableOptions options) {
        return store.table(name, Codecs.LONG, Codecs.BYTES, options);
    }

    static void fill(Table<Long, byte[]> table, long from, long to, int extraBytes) {
        for (long key = from; key < to; key++) {
            table.put(key, Stamped.value(key, 0, extraBytes));
        }
    }
}
