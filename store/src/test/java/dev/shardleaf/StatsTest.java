package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatsTest {
    private final Store store = Store.builder().maxMemory(16 << 20).open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void getsAreCountedByTheKeyAndOutliveTheirTable() {
        Table<Long, byte[]> table = table("t", TableOptions.defaults());
        table.put(1L, new byte[1]);
        TableStats before = table.stats();

        table.get(1L);
        table.getWithDeadline(2L);
        table.get(1L, ByteBuffer.allocate(1));
        table.asMap().get(2L);
        table.getAll(LongStream.range(0, 200).boxed().toList());
        table.containsKey(1L);
        table.invoke(1L, (key, value) -> value);
        assertThat(table.stream()).hasSize(1);
        table("other", TableOptions.defaults()).get(1L);

        assertThat(table.stats()).extracting(Stats::hits, Stats::misses).containsExactly(3L, 201L);
        assertThat(before.hits()).isZero();
        assertThat(store.tableStats("t").orElseThrow().toString()).contains("hits=3");
        store.dropTable("t");
        assertThat(store.stats()).extracting(Stats::hits, Stats::misses).containsExactly(3L, 202L);
        assertThat(store.tableStats("t")).isEmpty();
        assertThatIllegalStateException().isThrownBy(table::stats);
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void countsOfPagesAgreeWithAWalkOverThem(IndexKind index) {
        Table<Long, byte[]> table =
                table("t", TableOptions.defaults().index(index).partitions(2));
        var random = new SplittableRandom(1);
        for (int round = 0; round < 12; round++) {
            churn(table, random, 600);
            if (round % 4 == 1) {
                store.compact();
            } else if (round == 6) {
                table.clear();
            }
            PageMap map = store.pageMap(1 + random.nextInt(100));
            for (PageKind kind : PageKind.values()) {
                assertThat(store.stats().pages()).containsEntry(kind, pages(map, kind));
            }
            assertThat(table.stats().pages()).isEqualTo(store.stats().pages());
            assertThat(table.stats().usedBytes()).isEqualTo(store.stats().usedBytes());
            assertThat(table.stats().rows()).isEqualTo(table.size());
            assertThat(map.regions().stream().mapToLong(PageMap.Region::pages).sum())
                    .isEqualTo(map.pages());
        }
        assertThat(store.stats().pages().get(PageKind.FRAGMENT)).isPositive();
    }

    @Test
    void fillAndBucketsFollowRemovals() {
        Table<Long, byte[]> table = table("t", TableOptions.defaults());
        table.putAll(LongStream.range(0, 3500).boxed().collect(Collectors.toMap(key -> key, key -> new byte[100])));
        assertThat(table.stats().pages()).containsEntry(PageKind.DATA, 100L); // Each has 35 rows of 114 bytes.
        assertThat(table.stats().buckets()).hasSize(64);
        assertThat(table.stats().buckets().headMap(114).values()).containsOnlyOnce(100L);
        assertThat(wholeStore().fill(PageKind.DATA)).isStrictlyBetween(1 - 114.0 / 4096, 1.0);
        assertThat(wholeStore().fill(PageKind.INDEX)).isBetween(0.85, 1.0);

        table.removeAll(
                LongStream.range(0, 3500).filter(key -> key % 5 < 3).boxed().toList());
        double fill = wholeStore().fill(PageKind.DATA);
        assertThat(fill).isCloseTo(0.41, Offset.offset(0.01));
        assertThat(table.stats().fill()).isBetween(fill, fill + (1 - fill) / 8);
        assertThat(table.stats().buckets()).containsEntry(2304, 100L);
        assertThat(table.stats().buckets().headMap(114).values()).containsOnly(0L);
    }

    @Test
    void anOpenBulkLoadCountsForTheStoreAndNotYetForTheTable() {
        Table<Long, byte[]> table =
                table("t", TableOptions.defaults().partitions(3).startOwning(false));
        table.partition(0).own();
        assertThat(table.stats().partitions())
                .containsEntry(PartitionState.OWNING, 1)
                .containsEntry(PartitionState.EVICTED, 2)
                .containsEntry(PartitionState.MOVING, 0);
        table.partition(1).own();
        table.partition(2).own();
        try (BulkLoad<Long, byte[]> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (BulkLoad.Writer<Long, byte[]> writer = load.writer()) {
                LongStream.range(0, 1000).forEach(key -> writer.put(key, new byte[10]));
            }
            assertThat(store.stats().pages().get(PageKind.STAGING)).isPositive();
            assertThat(table.stats().usedBytes()).isZero();
            load.commit();
        }
        assertThat(store.stats().pages())
                .containsEntry(PageKind.STAGING, 0L)
                .isEqualTo(table.stats().pages());
    }

    @Test
    void expiredRowsShowAsLagUntilTheyAreRemoved() {
        var millis = new AtomicLong();
        Thread test = Thread.currentThread(); // For the background thread, time stands still.
        InstantSource clock = () -> Instant.ofEpochMilli(Thread.currentThread() == test ? millis.get() : 0);
        try (Store timed = Store.builder().clock(clock).open()) {
            Table<Long, Long> table = timed.table("t", Codecs.LONG, Codecs.LONG);
            table.put(1L, 1L, Duration.ofSeconds(1));
            table.put(2L, 2L, Duration.ofSeconds(5));
            assertThat(timed.stats().expiryLag()).isZero();

            millis.set(3000);
            assertThat(table.get(1L)).isNull();
            assertThat(timed.stats().expiryLag()).hasSeconds(2);
            assertThat(table.stats().rows()).isEqualTo(2);

            timed.removeExpired();
            assertThat(timed.stats().expiryLag()).isZero();
            assertThat(table.stats())
                    .extracting(TableStats::rows, Stats::expirations, Stats::misses)
                    .containsExactly(1L, 1L, 1L);
            timed.verify();
        }
    }

    @Test
    void aSnapshotShowsWithItsOldVersionsUntilTheyPassTheirShare() {
        Table<Long, byte[]> table = table("t", TableOptions.defaults());
        LongStream.range(0, 6).forEach(key -> table.put(key, new byte[1 << 20]));
        try (Snapshot snapshot = store.snapshot()) {
            table.remove(0L);
            StoreStats stats = store.stats();
            assertThat(stats.openSnapshots()).isEqualTo(1);
            assertThat(stats.oldVersionBytes())
                    .isGreaterThan(1 << 20)
                    .isEqualTo(stats.pages().get(PageKind.OLD_VERSIONS) * stats.pageSize())
                    .isEqualTo(pages(store.pageMap(1), PageKind.OLD_VERSIONS) * stats.pageSize());

            LongStream.range(1, 6).forEach(table::remove);
            assertThat(store.stats().snapshotFailures()).isEqualTo(1);
        }
        assertThat(store.stats())
                .extracting(StoreStats::openSnapshots, StoreStats::oldVersionBytes)
                .containsExactly(0, 0L);
    }

    @Test
    void commitsAndConflictsAreCountedApart() {
        Table<Long, byte[]> table = table("t", TableOptions.defaults());
        try (Transaction loser = store.begin()) {
            loser.put(table, 1L, new byte[1]);
            store.transact(winner -> winner.put(table, 1L, new byte[2]));
            store.transact(winner -> winner.put(table, 2L, new byte[2]));
            assertThatThrownBy(loser::commit).isInstanceOf(ConflictException.class);
        }
        assertThat(store.stats().commits()).isEqualTo(2);
        assertThat(store.stats().conflicts()).isEqualTo(1);
    }

    @Test
    void figuresCanBeTakenWhileMemoryComesAndGoes() throws Exception {
        Table<Long, byte[]> table = table("t", TableOptions.defaults().partitions(2));
        new Race()
                .workers(2, number -> {
                    var random = new SplittableRandom(number);
                    for (int round = 0; round < 8; round++) {
                        churn(table, random, 500);
                        LongStream.range(0, 500).forEach(table::get);
                        table.clear();
                        store.compact();
                    }
                })
                .meanwhile(() -> {
                    StoreStats stats = store.stats();
                    assertThat(stats.usedBytes()).isBetween(0L, stats.reservedBytes());
                    assertThat(table.stats().fill()).isBetween(0.0, 1.0);
                    store.pageMap(3)
                            .regions()
                            .forEach(region ->
                                    assertThat(region.fill(PageKind.INDEX)).isBetween(0.0, 1.0));
                })
                .finish();
        assertThat(store.stats().hits() + store.stats().misses()).isEqualTo(2 * 8 * 500);
    }

    @Test
    void everyKindOfPageHasAPublicKind() throws Exception {
        PagePool pool = LocalStore.catalogOf(store).pool();
        PageOwner owner = new PageOwner(pool);
        Set<String> others = Set.of("NO_PAGE", "FREE", "KINDS", "BYTES");
        for (java.lang.reflect.Field kind : PageHeader.class.getFields()) {
            if (!others.contains(kind.getName())) {
                int pageId = owner.allocateLocked(kind.getInt(null));
                assertThat(store.stats().pages().values()).as(kind.getName()).containsOnlyOnce(1L);
                owner.freeLocked(pageId);
            }
        }
    }

    @Test
    void wrongCallsAreRefused() {
        assertThat(store.pageMap(1).regions()).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> store.pageMap(0)).withMessageContaining("from 1 to");
        assertThatThrownBy(() -> store.stats().pages().clear()).isInstanceOf(UnsupportedOperationException.class);
        Store closed = Store.builder().open();
        closed.close();
        assertThatIllegalStateException().isThrownBy(closed::stats);
        assertThatIllegalStateException().isThrownBy(() -> closed.tableStats("t"));
        assertThatIllegalStateException().isThrownBy(() -> closed.pageMap(1));
    }

    private static void churn(Table<Long, byte[]> table, SplittableRandom random, int steps) {
        for (int step = 0; step < steps; step++) {
            long key = random.nextInt(3000);
            switch (random.nextInt(20)) {
                case 0 -> table.put(key, new byte[random.nextInt(20_000)]);
                case 1, 2, 3, 4, 5, 6 -> table.remove(key);
                default -> table.put(key, new byte[random.nextInt(400)]);
            }
        }
    }

    private static long pages(PageMap map, PageKind kind) {
        return map.regions().stream().mapToLong(region -> region.pages(kind)).sum();
    }

    private PageMap.Region wholeStore() {
        return store.pageMap(1).regions().get(0);
    }

    private Table<Long, byte[]> table(String name, TableOptions options) {
        return store.table(name, Codecs.LONG, Codecs.BYTES, options);
    }
}
