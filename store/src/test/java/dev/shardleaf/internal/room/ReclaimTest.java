package dev.shardleaf.internal.room;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.freelist.internal.PageKeys;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionLocks;
import dev.shardleaf.internal.partition.RoomRequest;
import dev.shardleaf.internal.read.ReadScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** When and where expired rows give up their space. */
class ReclaimTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final String VALUE = "v".repeat(100);

    private final TestClock clock = new TestClock();
    private final Store store = clock.openWithoutThread(512 << 10, 1024);
    private final Catalog catalog = LocalStore.catalogOf(store);
    private final Expirer reclaimer = catalog.room().expirer();

    @AfterEach
    void verifyAndClose() {
        try (store) {
            store.verify();
        }
    }

    private Table<Long, String> table(String name, IndexKind index, int partitions) {
        return store.table(
                name,
                Codecs.LONG,
                Codecs.STRING,
                TableOptions.defaults().index(index).partitions(partitions));
    }

    private LocalPartition partition(String name) {
        return Objects.requireNonNull(catalog.find(name)).partition(0);
    }

    private static long fill(LongConsumer put) {
        long key = 0;
        try {
            while (true) {
                put.accept(key++);
            }
        } catch (StoreFullException e) {
            return key - 1;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWriteTakesTheSpaceOfAnotherTablesExpiredRows(IndexKind index) {
        Table<Long, String> cache = table("cache", index, 4);
        long cached = fill(key -> cache.put(key, VALUE, key % 2 == 0 ? MINUTE : Duration.ofDays(1)));
        clock.advance(MINUTE);
        assertThat(reclaimer.lagMillis()).isZero();
        clock.advance(MINUTE);
        assertThat(reclaimer.lagMillis()).isEqualTo(MINUTE.toMillis());

        Table<Long, String> other = table("other", IndexKind.TREE, 1);
        assertThat(fill(key -> other.put(key, VALUE))).isGreaterThan(cached * 4 / 10);

        assertThat(cache.size()).isEqualTo(cached / 2);
        assertThat(partition("cache").table().meters().sum(Count.EXPIRATIONS)).isEqualTo(cached - cached / 2);
        assertThat(reclaimer.isAnyDue()).isFalse();
    }

    /** A listener makes the writer hold the partition's turn. */
    @ParameterizedTest
    @CsvSource({"TREE, false", "TREE, true", "HASH, false", "HASH, true"})
    void everyKindOfWriteTakesTheSpaceOfItsOwnPartitionsExpiredRows(IndexKind index, boolean ordered) {
        Table<Long, String> table = table("t", index, 1);
        if (ordered) {
            table.listen(change -> {});
        }
        List<Long> keys = LongStream.range(-1000, 0).boxed().toList();
        List<Runnable> writes = List.of(
                () -> keys.forEach(key -> table.put(key, VALUE)),
                () -> keys.forEach(key -> table.putIfAbsent(key, VALUE)),
                () -> table.invokeAll(keys, (key, none) -> VALUE),
                () -> {
                    try (var loader = table.loader(LoaderOptions.defaults().isolated(true))) {
                        keys.forEach(key -> loader.put(key, VALUE));
                    }
                });
        for (Runnable write : writes) {
            table.clear();
            fill(key -> table.put(key, VALUE.repeat(4), MINUTE));
            clock.advance(MINUTE);
            write.run();
            assertThat(table.size()).isEqualTo(keys.size());
        }
    }

    @ParameterizedTest
    @EnumSource
    void rowsGoFromAPartitionWhoseTurnIsTakenOnlyIfItsHolderLendsItForThat(IndexKind index) {
        Table<Long, String> table = table("t", index, 1);
        table.put(1L, VALUE, MINUTE);
        clock.advance(MINUTE);
        RoomRequest request = new RoomRequest(null);
        request.held = List.of(partition("t"));
        partition("t").locks.inTurn(() -> {
            assertThat(reclaimer.removeSome(new Visit())).isFalse();
            for (PartitionLocks.Loan loan : PartitionLocks.Loan.values()) {
                request.loan = loan;
                assertThat(reclaimer.removeSome(new Visit(request, Set.of(), false)))
                        .isEqualTo(loan == PartitionLocks.Loan.MOVE_OR_REMOVE_ROWS);
            }
        });
        assertThat(store.stats().usedBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aSweepPassesOverASleepingClosureAndAPatientOneWaitsForIt(IndexKind index) throws Exception {
        Table<Long, String> table = table("t", index, 1);
        table.put(1L, VALUE, MINUTE);
        var inside = new CompletableFuture<Void>();
        var wake = new CompletableFuture<String>();
        var writer = new Thread(() -> table.invoke(2L, (key, none) -> {
            inside.complete(null);
            return wake.join();
        }));
        writer.start();
        inside.join();
        clock.advance(MINUTE);
        catalog.pool().writeGate().enter();
        try {
            assertThat(reclaimer.removeSome(new Visit())).isFalse();
            assertThat(table.size()).isZero();
            wake.completeOnTimeout("awake", 20, TimeUnit.MILLISECONDS);
            store.removeExpired();
            assertThat(partition("t").table().meters().sum(Count.EXPIRATIONS)).isEqualTo(1);
        } finally {
            catalog.pool().writeGate().leave();
            wake.complete("awake");
        }
        writer.join();
    }

    @Test
    void aSealedPartitionKeepsItsExpiredRowsOutOfTheWayUntilItIsOwned() {
        Table<Long, String> table = table("t", IndexKind.TREE, 1);
        LongStream.range(0, 500).forEach(key -> table.put(key, VALUE, MINUTE));
        partition("t").seal(1);
        clock.advance(MINUTE);
        store.removeExpired();
        assertThat(partition("t").size()).isEqualTo(500);
        assertThat(reclaimer.isAnyDue()).isFalse();
        assertThat(table.size()).isZero();
        store.verify();

        table.partition(0).own();
        store.removeExpired();
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void rowsOfAnOpenLoadExpireOnceTheyAreCommitted() {
        Table<Long, String> table = table("t", IndexKind.HASH, 2);
        try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.FAIL)) {
            try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                LongStream.range(0, 500).forEach(key -> writer.put(key, VALUE, TestClock.START));
            }
            store.removeExpired();
            assertThat(load.commit()).isEqualTo(500);
        }
        store.removeExpired();
        assertThat(store.stats().usedBytes()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aRemoverTakesOnlyTheRowsThatItsConditionAllowsAndNeedsNoPage(IndexKind index) {
        Table<Long, String> table = table("t", index, 1);
        long rows = fill(key -> table.put(key, VALUE));
        List<Change<Long, String>> heard = new ArrayList<>();
        Subscription subscription = table.listen(heard::add);
        LocalPartition partition = partition("t");
        PageKeys page = new PageKeys();
        catalog.pool().beforeAllocation(() -> {
            throw new AssertionError("A removal asked for a page.");
        });
        catalog.pool().writeGate().enter();
        try {
            for (int pageId = 1; pageId <= 100; pageId++) {
                page.addAll(partition.holding().data().heap, pageId);
            }
            Set<Long> allowed = IntStream.range(0, page.keys().size())
                    .filter(position -> position % 4 != 3)
                    .mapToObj(position -> linkOf(partition, page, position))
                    .collect(Collectors.toSet());
            int[] removed = {0};
            new Visit().run(partition, true, 0, () -> {
                removed[0] = new RowRemover()
                        .remove(
                                partition,
                                page.keys(),
                                Change.Cause.EVICTED,
                                (row, link, expired) -> allowed.contains(link));
                return true;
            });
            assertThat(removed[0]).isGreaterThan(100).isEqualTo(allowed.size());
            assertThat(table.size()).isEqualTo(rows - removed[0]);
        } finally {
            catalog.pool().writeGate().leave();
        }
        subscription.flush();
        assertThat(heard)
                .hasSize((int) (rows - table.size()))
                .allMatch(change -> change.cause() == Change.Cause.EVICTED && !table.containsKey(change.key()));
    }

    private static long linkOf(LocalPartition partition, PageKeys page, int position) {
        try (ReadScope scope = ReadScope.borrow()) {
            scope.keys().add(page.keys(), position);
            return scope.locate(partition.table(), false);
        }
    }
}
