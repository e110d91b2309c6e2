package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import java.util.function.LongToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Garbage becomes room for other writes, and memory goes back, without a row lost or misread. */
@Timeout(120)
class CompactionTest {
    private static final long CAP = 4 << 20;
    private static final int LARGE_BYTES = 68_000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Store store = Store.builder().maxMemory(CAP).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void largeValuesFitWhereSmallOnesWereRemovedFromAnotherTable(IndexKind index) {
        Table<Long, byte[]> large = table("large", index, 1);
        Table<Long, byte[]> small = table("small", index, 4);
        int fresh = fill(large, LARGE_BYTES).size();
        for (int cycle = 0; cycle < 3; cycle++) {
            large.clear();
            small.clear();
            List<Long> survivors = removeMost(small, fill(small, 91));

            assertThat(fill(large, LARGE_BYTES)).hasSizeGreaterThan(fresh * 8 / 10);

            survivors.forEach(key -> Stamped.check(key, small.get(key)));
            store.verify();
        }
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aClosureRunsOnceThoughItsWriteHadToCompact(IndexKind index) {
        Table<Long, byte[]> table = table("t", index, 1);
        List<Long> survivors = removeMost(table, fill(table, 91));
        var calls = new AtomicInteger();

        for (Long key : survivors.subList(0, 40)) {
            table.invoke(key, (same, old) -> Stamped.value(key, calls.incrementAndGet(), LARGE_BYTES));
        }

        assertThat(calls).hasValue(40);
        survivors.forEach(key -> Stamped.check(key, table.get(key)));
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aPutMovesEvenTheRowsOfTheIndexPageThatItNeeds(IndexKind index) {
        try (Store tiny = Store.builder().maxMemory(40 * 4096).open()) {
            Table<Long, byte[]> table = tiny.table("t", Codecs.LONG, Codecs.BYTES, options(index, 1));
            removeIf(table, fill(table, 980), key -> random.nextInt(4) > 0);

            table.put(0L, Stamped.value(0, 1, 24 * 4096));

            Stamped.check(0, table.get(0L));
            tiny.verify();
        }
    }

    @Test
    void anAppendMovesEvenTheRowsOfTheLeafThatItNeeds() {
        try (Store tiny = Store.builder().maxMemory(40 * 4096).open()) {
            Table<Long, byte[]> table = tiny.table("t", Codecs.LONG, Codecs.BYTES, options(IndexKind.TREE, 1));
            removeIf(table, fill(table, 980), key -> random.nextInt(4) > 0);
            long rows = table.size();

            assertThat(table.append(Stamped.value(1, 1, 24 * 4096))).isEqualTo(1);

            Stamped.check(1, table.get(1L));
            assertThat(table.size()).isEqualTo(rows + 1);
            tiny.verify();
        }
    }

    @Test
    void sparseLeavesAreGarbageToo() {
        Table<Long, byte[]> table = table("t", IndexKind.TREE, 1);
        try (Loader<Long, byte[]> loader = table.loader()) {
            LongStream.range(0, 120_000).forEach(key -> loader.put(key, new byte[0]));
        }
        table.removeAll(
                LongStream.range(0, 120_000).filter(key -> key % 3 > 0).boxed().toList());

        long largeBytes =
                (long) fill(table("large", IndexKind.TREE, 1), LARGE_BYTES).size() * LARGE_BYTES;

        long rowsAndThirdFullLeaves = 40_000 * (14 + 3 * 16);
        assertThat(largeBytes).isGreaterThan(CAP - rowsAndThirdFullLeaves + 500_000);
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void compactGivesBackTheMemoryOfDroppedPartitionsAndTakesItAgain(IndexKind index) {
        Table<Long, byte[]> table = table("t", index, 20);
        List<Long> keys = fill(table, key -> key % 100 == 0 ? 10_000 : 91);
        IntStream.range(2, 20).forEach(number -> table.partition(number).drop());
        assertThat(store.stats().reservedBytes()).isEqualTo(CAP);
        long digest = table.partition(0).digest();
        long position = table.partition(0).position();

        store.compact();

        assertThat(store.stats().reservedBytes())
                .isLessThanOrEqualTo(store.stats().usedBytes() + CAP / 16);
        assertThat(table.partition(0).digest()).isEqualTo(digest);
        assertThat(table.partition(0).position()).isEqualTo(position);
        keys.stream().filter(key -> table.partitionOf(key) < 2).forEach(key -> Stamped.check(key, table.get(key)));
        fill(table("more", index, 1), 91);
        assertThat(store.stats().usedBytes()).isGreaterThan(CAP * 99 / 100);
    }

    @Test
    void anEmptyStoreShrinksToNothing() {
        fill(table("t", IndexKind.TREE, 1), 1000);
        store.dropTable("t");
        store.compact();
        assertThat(store.stats().reservedBytes()).isZero();
    }

    @Test
    void aSlidingWindowOfRisingKeysHoldsItsPagesFlat() {
        Table<Long, byte[]> table = table("t", IndexKind.TREE, 1);
        long settledBytes = 0;
        for (long key = 0; key < 100_000; key++) {
            table.put(key, new byte[random.nextInt(200)]);
            table.remove(key - 10_000);
            settledBytes = key == 10_000 ? store.stats().usedBytes() : settledBytes;
        }
        assertThat(store.stats().usedBytes()).isLessThan(settledBytes * 108 / 100);
    }

    @Test
    void aFullStoreRefusesWithoutWaitingForASleepingClosure() throws Exception {
        Table<Long, byte[]> small = table("small", IndexKind.TREE, 1);
        Long held = removeMost(small, fill(small, 91)).get(0);
        var inside = new CountDownLatch(1);
        var refused = new CountDownLatch(1);
        new Race()
                .workers(
                        1,
                        number -> small.invoke(held, (key, value) -> {
                            inside.countDown();
                            Uninterruptibles.awaitUninterruptibly(refused);
                            return value;
                        }))
                .workers(1, number -> {
                    Uninterruptibles.awaitUninterruptibly(inside);
                    assertThat(fill(table("large", IndexKind.TREE, 1), LARGE_BYTES))
                            .hasSizeGreaterThan(30);
                    refused.countDown();
                })
                .finish();
    }

    @Test
    void aClosureCannotCompact() {
        Table<Long, byte[]> table = table("t", IndexKind.TREE, 1);
        assertThatThrownBy(() -> table.invoke(1L, (key, value) -> {
                    store.compact();
                    return value;
                }))
                .isInstanceOf(IllegalStateException.class);
    }

    private Table<Long, byte[]> table(String name, IndexKind index, int partitions) {
        return store.table(name, Codecs.LONG, Codecs.BYTES, options(index, partitions));
    }

    private static TableOptions options(IndexKind index, int partitions) {
        return TableOptions.defaults().index(index).partitions(partitions);
    }

    private List<Long> fill(Table<Long, byte[]> table, int extraBytes) {
        return fill(table, key -> extraBytes);
    }

    /** Puts random keys until the store is full, and returns them. */
    private List<Long> fill(Table<Long, byte[]> table, LongToIntFunction extraBytes) {
        var keys = new ArrayList<Long>();
        assertThatThrownBy(() -> random.longs().forEach(key -> {
                    table.put(key, Stamped.value(key, 1, extraBytes.applyAsInt(key)));
                    keys.add(key);
                }))
                .isInstanceOf(StoreFullException.class);
        return keys;
    }

    private List<Long> removeMost(Table<Long, byte[]> table, List<Long> keys) {
        return removeIf(table, keys, key -> random.nextInt(10) > 0);
    }

    /** Returns the keys that stay. */
    private static List<Long> removeIf(Table<Long, byte[]> table, List<Long> keys, LongPredicate doomed) {
        Map<Boolean, List<Long>> parts = keys.stream().collect(Collectors.partitioningBy(doomed::test));
        table.removeAll(parts.get(true));
        return parts.get(false);
    }
}
