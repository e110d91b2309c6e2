package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.internal.LocalStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
@Tag("slow")
class TableBoundTest {
    private static final int BOUND = 1 << 20;
    private static final TableOptions BOUNDED = TableOptions.defaults().maxMemory(BOUND);

    private final Store store = Store.builder().maxMemory(4 * BOUND).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @ParameterizedTest
    @CsvSource({"TREE, 1", "TREE, 8", "HASH, 1", "HASH, 16", "HASH, 256"})
    void anEvictingTableFillsItsBoundAndTakesNothingFromOthers(IndexKind index, int partitions) {
        Table<Long, byte[]> other = table("other", TableOptions.defaults().evictWhenFull(true));
        fill(other, 0, 10_000);
        Table<Long, byte[]> table =
                table("t", BOUNDED.evictWhenFull(true).index(index).partitions(partitions));
        var random = new SplittableRandom(partitions);
        for (long key = 0; key < 1_500; key++) {
            long first = 100 * key;
            switch (random.nextInt(10)) {
                case 0 -> table.putAll(rows(first, 100));
                case 1 -> table.put(first, new byte[random.nextInt(key % 20 == 0 ? BOUND / 3 : 9_000)]);
                case 2 ->
                    store.transact(
                            transaction -> rows(first, 10).forEach((k, value) -> transaction.put(table, k, value)));
                case 3 -> table.invoke(first, (k, old) -> new byte[300]);
                default -> fill(table, first, 20);
            }
            assertThat(table.stats().usedBytes()).isLessThanOrEqualTo(BOUND);
        }
        assertThat(table.stats().usedBytes()).isGreaterThan(BOUND * 6 / 10);
        assertThat(other.size()).isEqualTo(10_000);
    }

    @ParameterizedTest
    @EnumSource
    void anyOtherTableRefusesLosesNothingAndGoesOnAfterRemovals(IndexKind index) {
        Table<Long, byte[]> other = table("other", TableOptions.defaults().evictWhenFull(true));
        fill(other, 0, 10_000);
        Table<Long, byte[]> table = table("t", BOUNDED.index(index).partitions(4));

        assertThatThrownBy(() -> fill(table, 0, 20_000))
                .isInstanceOf(StoreFullException.class)
                .hasMessageContaining("1,048,576-byte bound of table 't'");
        long size = table.size();
        assertThatThrownBy(() -> table.putAll(rows(size, 500))).isInstanceOf(StoreFullException.class);
        assertThatThrownBy(() -> store.transact(
                        transaction -> rows(-500, 500).forEach((key, value) -> transaction.put(table, key, value))))
                .isInstanceOf(StoreFullException.class);
        assertThatThrownBy(() -> bulkLoad(table, -500, 500)).isInstanceOf(StoreFullException.class);

        assertThat(table.stats().usedBytes()).isBetween(BOUND * 9L / 10, (long) BOUND);
        assertThat(table.getAll(LongStream.range(0, size).boxed().toList())).doesNotContainNull();
        assertThat(other.size()).isEqualTo(10_000);
        table.removeAll(
                LongStream.range(0, size).filter(key -> key % 2 == 0).boxed().toList());
        table.put(-1L, new byte[BOUND / 4]);
    }

    @Test
    void whatCannotFitTheBoundEvictsNothingAndALoadThatCanIsTaken() {
        Table<Long, byte[]> table = table("t", BOUNDED.evictWhenFull(true));
        fill(table, 0, 20_000);
        long size = table.size();

        assertThatThrownBy(() -> table.put(-1L, new byte[BOUND])).isInstanceOf(StoreFullException.class);
        assertThatThrownBy(() -> bulkLoad(table, -12_000, 12_000)).isInstanceOf(StoreFullException.class);
        assertThat(table.size()).isGreaterThan(size * 95 / 100);

        bulkLoad(table, -3_000, 3_000);
        assertThat(table.getAll(LongStream.range(-3_000, 0).boxed().toList())).doesNotContainNull();
        assertThat(table.stats().usedBytes()).isLessThanOrEqualTo(BOUND);
    }

    @Test
    void aSmallLoadEvictsNoMoreThanItNeeds() {
        Table<Long, byte[]> table =
                table("t", BOUNDED.evictWhenFull(true).index(IndexKind.HASH).partitions(32));
        fill(table, 0, 4_000);
        bulkLoad(table, -500, 500);
        assertThat(table.size()).isEqualTo(4_500);
    }

    @Test
    void aCommitThatOneBoundRefusesEvictsFromNoTable() {
        Table<Long, byte[]> cache = table("a", BOUNDED.evictWhenFull(true));
        Table<Long, byte[]> small = table("b", TableOptions.defaults().maxMemory(64 << 10));
        fill(cache, 0, 20_000);
        fill(small, 0, 300);
        long size = cache.size();

        assertThatThrownBy(() -> store.transact(transaction -> {
                    rows(-2_000, 2_000).forEach((key, value) -> transaction.put(cache, key, value));
                    transaction.put(small, -1L, new byte[40_000]);
                }))
                .hasMessageStartingWith("Table 'b' has no room");
        assertThat(cache.size()).isEqualTo(size);
    }

    @Test
    void loadsAndCommitsAreTakenBesideAWriter() throws Exception {
        Table<Long, byte[]> table = table("t", BOUNDED.evictWhenFull(true).partitions(4));
        var next = new AtomicLong();
        new Race()
                .workers(1, number -> {
                    for (int round = 0; round < 15; round++) {
                        bulkLoad(table, next.getAndAdd(2_000), 2_000);
                        Map<Long, byte[]> rows = rows(next.getAndAdd(2_000), 2_000);
                        store.transact(transaction -> rows.forEach((key, value) -> transaction.put(table, key, value)));
                    }
                })
                .meanwhile(() -> fill(table, next.getAndAdd(100), 100))
                .finish();
        assertThat(table.stats().usedBytes()).isBetween(BOUND / 2L, (long) BOUND);
    }

    @Test
    void writersOfRowsThatFitOnlyInTurnAreAllServed() throws Exception {
        Table<Long, byte[]> table = table("t", BOUNDED.evictWhenFull(true).partitions(8));
        new Race()
                .workers(
                        4,
                        number ->
                                LongStream.range(0, 100).forEach(key -> table.put(4 * key + number, new byte[400_000])))
                .finish();
        assertThat(table.stats().usedBytes()).isLessThanOrEqualTo(BOUND);
    }

    @Test
    void aSnapshotKeepsWhatTheBoundEvictsWhileTheStoreHasRoom() {
        Table<Long, byte[]> table = table("t", BOUNDED.evictWhenFull(true));
        fill(table, 0, 20_000);
        List<Long> keys = List.copyOf(table.asMap().keySet());
        try (Snapshot snapshot = store.snapshot()) {
            fill(table, 20_000, 1_000);
            assertThat(table.getAll(keys)).containsNull();
            assertThat(snapshot.getAll(table, keys)).doesNotContainNull();
        }
    }

    @Test
    void aTableGrowsToItsBoundInAStoreThatOthersHaveFilled() {
        fill(table("other", TableOptions.defaults().evictWhenFull(true)), 0, 50_000);
        Table<Long, byte[]> table = table("t", BOUNDED.evictWhenFull(true));
        fill(table, 0, 20_000);
        assertThat(table.stats().usedBytes()).isBetween(BOUND * 9L / 10, (long) BOUND);
    }

    @Test
    void aTableWithNoBoundGetsAShareOfAStoreThatBoundedOnesHaveFilled() {
        fill(table("other", TableOptions.defaults().maxMemory(8 * BOUND).evictWhenFull(true)), 0, 50_000);
        Table<Long, byte[]> table = table("t", TableOptions.defaults().evictWhenFull(true));
        fill(table, 0, 50_000);
        assertThat(table.stats().usedBytes()).isGreaterThan(BOUND);
    }

    @Test
    void expiredRowsMakeRoomWithinTheBound() {
        var clock = new TestClock();
        try (Store timed = clock.openWithoutThread(4 * BOUND, 4096)) {
            LocalStore.catalogOf(timed).startEvicting();
            Table<Long, byte[]> table =
                    timed.table("t", Codecs.LONG, Codecs.BYTES, BOUNDED.timeToLive(Duration.ofMinutes(1)));
            for (long round = 0; round < 4; round++) {
                fill(table, 10_000 * round, 6_000);
                clock.advance(Duration.ofMinutes(1));
            }
            assertThat(table.stats().usedBytes()).isLessThanOrEqualTo(BOUND);
            timed.verify();
        }
    }

    @Test
    void racingWritersOfSmallAndLargeRowsAreAllServed() throws Exception {
        Table<Long, byte[]> table = table("t", BOUNDED.evictWhenFull(true).partitions(8));
        new Race()
                .workers(3, number -> fill(table, number * 1_000_000L, 20_000))
                .workers(1, number -> LongStream.range(-30, 0).forEach(key -> table.put(key, new byte[BOUND / 4])))
                .finish();
        assertThat(table.stats().usedBytes()).isLessThanOrEqualTo(BOUND);
    }

    @Test
    void aBoundGivesTheHitsOfAStoreOfItsSizeBesideALargerTable() {
        double alone;
        try (Store small = Store.builder().maxMemory(BOUND / 2).open()) {
            alone = hitRatio(small.table(
                    "t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().evictWhenFull(true)));
        }
        fill(table("other", TableOptions.defaults().evictWhenFull(true)), 0, 20_000);
        assertThat(hitRatio(
                        table("t", TableOptions.defaults().maxMemory(BOUND / 2).evictWhenFull(true))))
                .isGreaterThan(alone - 0.01);
    }

    private static double hitRatio(Table<Long, byte[]> cache) {
        var random = new SplittableRandom(1);
        for (int i = 0; i < 150_000; i++) {
            cache.get((long) Math.pow(200_000, random.nextDouble()), key -> new byte[100]);
        }
        return cache.stats().hits() / 150_000.0;
    }

    private Table<Long, byte[]> table(String name, TableOptions options) {
        return store.table(name, Codecs.LONG, Codecs.BYTES, options);
    }

    private static void fill(Table<Long, byte[]> table, long from, int count) {
        LongStream.range(from, from + count).forEach(key -> table.put(key, new byte[100]));
    }

    private static void bulkLoad(Table<Long, byte[]> table, long from, int count) {
        try (BulkLoad<Long, byte[]> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (var writer = load.writer()) {
                rows(from, count).forEach((key, value) -> writer.put(key, value, key - from));
            }
            load.commit();
        }
    }

    private static Map<Long, byte[]> rows(long from, int count) {
        return LongStream.range(from, from + count).boxed().collect(Collectors.toMap(key -> key, key -> new byte[100]));
    }
}
