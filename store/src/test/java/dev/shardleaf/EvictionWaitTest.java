package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.AtomicWrite;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes into a full store that meet each other. None may be refused, nor sit out the ten seconds that it may wait. */
@Timeout(8)
@Tag("slow")
class EvictionWaitTest {
    private static final int CAP = 1 << 20;
    private static final TableOptions EVICTING = TableOptions.defaults().evictWhenFull(true);

    private final Store store = Store.builder().maxMemory(CAP).open();
    private final Catalog catalog = LocalStore.catalogOf(store);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.tableNames().forEach(store::dropTable);
        assertThat(store.stats().usedBytes()).isZero();
        store.close();
    }

    @Test
    void aWriteEvictsFromAPartitionWhoseHolderIsWaitingForIt() throws Exception {
        Table<Long, byte[]> cache = fullCache(EVICTING);
        Table<Long, byte[]> kept = table("kept", TableOptions.defaults());
        var both =
                List.of(catalog.find("cache").partition(0), catalog.find("kept").partition(0));
        Thread holder = new Thread(() -> ExclusiveLock.run(both, () -> {}));

        kept.invoke(1L, (key, old) -> {
            startAndAwaitPause(holder);
            return new byte[CAP / 4];
        });

        holder.join();
        assertThat(cache.size()).isPositive();
    }

    @Test
    void aBatchEvictsFromItsOtherPartitionWhileThatAwaitsADrop() throws Exception {
        Table<Long, byte[]> cache = fullCache(EVICTING.partitions(2));
        Thread dropper = new Thread(() -> cache.partition(1).drop());

        cache.invokeAll(List.of(keyIn(cache, 0), keyIn(cache, 1)), (key, old) -> {
            if (cache.partitionOf(key) == 1) {
                return old;
            }
            startAndAwaitPause(dropper);
            return new byte[CAP * 3 / 4];
        });

        dropper.join();
        assertThat(cache.get(keyIn(cache, 0))).hasSize(CAP * 3 / 4);
    }

    @Test
    void theFirstRowOfAPartitionWaitsForBothItsPages() throws Exception {
        try (Store tiny = Store.builder().maxMemory(4 * 512).pageSize(512).open()) {
            Table<Long, byte[]> cache = tiny.table("cache", Codecs.LONG, Codecs.BYTES, EVICTING.partitions(1024));
            new Race()
                    .workers(
                            3,
                            number -> new SplittableRandom(number)
                                    .longs(300)
                                    .forEach(key -> cache.put(key, new byte[key % 3 == 0 ? 800 : 20])))
                    .finish();
            assertThat(cache.size()).isPositive();
            tiny.verify();
        }
    }

    @Test
    void twoCommitsDoNotWaitForEachOthersPartitions() throws Exception {
        Table<Long, byte[]> cache = fullCache(EVICTING.partitions(2));
        Phaser bothHeld = new Phaser(2);
        new Race()
                .workers(2, number -> {
                    RawTable raw = catalog.find("cache");
                    RowEncoder rows = new RowEncoder(new RowBuffer());
                    rows.addPut(
                            raw.pageBytes(),
                            Codecs.LONG,
                            keyIn(cache, number),
                            Codecs.BYTES,
                            new byte[CAP / 8],
                            raw.defaultDeadline());
                    AtomicBoolean first = new AtomicBoolean(true);
                    try (AtomicWrite write = AtomicWrite.borrow()) {
                        write.add(raw, rows.rows());
                        write.run((partition, list, from, to) -> {
                            if (first.getAndSet(false)) {
                                bothHeld.arriveAndAwaitAdvance();
                            }
                        });
                    }
                })
                .finish();
        assertThat(cache.stats().evictions()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"TREE,1,4000", "HASH,1,4000", "TREE,4,12000", "HASH,4,12000", "HASH,32,100"})
    void aBulkLoadCommitsIntoAFullTable(IndexKind index, int partitions, int rows) {
        Table<Long, byte[]> cache = fullCache(EVICTING.index(index).partitions(partitions));
        List<Long> keys = new SplittableRandom(1).longs(rows).boxed().toList();
        try (BulkLoad<Long, byte[]> load = cache.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (BulkLoad.Writer<Long, byte[]> writer = load.writer()) {
                keys.forEach(key -> writer.put(key, new byte[1]));
            }
            load.commit();
        }
        assertThat(cache.getAll(keys)).doesNotContainNull();
    }

    /** At some size the rows fit and their entries do not, and the commit runs out of the pages that it gathered. */
    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aBulkLoadThatJustFailsToFitDoesNotWaitForItsOwnReserve(IndexKind index) {
        Table<Long, byte[]> cache = table("cache", EVICTING.index(index).partitions(4));
        Table<Long, byte[]> kept = table("kept", TableOptions.defaults());
        int refusedCommits = 0;
        for (int keptBytes = CAP - 4 * 4096; cache.size() == 0; keptBytes -= 4096) {
            kept.clear();
            try (BulkLoad<Long, byte[]> load = cache.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
                kept.put(1L, new byte[keptBytes]);
                try (BulkLoad.Writer<Long, byte[]> writer = load.writer()) {
                    LongStream.range(0, 2_000).forEach(key -> writer.put(key, new byte[1]));
                }
                refusedCommits += catchThrowable(load::commit) instanceof StoreFullException ? 1 : 0;
            } catch (StoreFullException e) {
                // Not even the rows fit.
            }
        }
        assertThat(refusedCommits).isPositive();
    }

    @Test
    void aCommitDoesNotWaitForAWriterWhoIsWaitingForItsPages() {
        Table<Long, byte[]> cache = table("cache", EVICTING);
        cache.put(0L, new byte[1_000]);
        RowEncoder rows = new RowEncoder(new RowBuffer());
        RawTable raw = catalog.find("cache");
        rows.addPut(raw.pageBytes(), Codecs.LONG, 1L, Codecs.BYTES, new byte[4_000], raw.defaultDeadline());
        PageOwner rest = new PageOwner(catalog.pool());
        PageOwner waiter = new PageOwner(catalog.pool());
        while (catalog.pool().freePageCount() > 0) {
            Latch.unlock(catalog.pool().address(rest.allocateLocked(PageHeader.DATA)));
        }
        assertThat(waiter.gatherSpares(1)).isZero();

        try (AtomicWrite write = AtomicWrite.borrow()) {
            write.add(raw, rows.rows());
            write.run((partition, list, from, to) -> {});
        }
        assertThat(cache.get(1L)).hasSize(4_000);
        rest.releaseAll();
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void writersOfValuesThatFitOnlyOneAtATimeAllSucceed(IndexKind index) throws Exception {
        Table<Long, byte[]> cache = table("cache", EVICTING.index(index).partitions(8));
        byte[] value = new byte[CAP * 6 / 10];
        new Race()
                .workers(
                        4,
                        number -> LongStream.range(0, 50).forEach(key -> {
                            if (key % 2 == 0) {
                                cache.put(4 * key + number, value);
                            } else {
                                cache.invoke(4 * key + number, (unused, old) -> value);
                            }
                        }))
                .finish();
        assertThat(cache.size()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"TREE,true", "HASH,true", "TREE,false", "HASH,false"})
    void aValueAtTheVeryLimitIsAcceptedOrEvictsNothing(IndexKind index, boolean targetEvicts) {
        Table<Long, byte[]> cache = table("cache", EVICTING);
        Table<Long, byte[]> target =
                table("target", EVICTING.evictWhenFull(targetEvicts).index(index));
        EvictionTest.fill(cache, 0, 100, 1_000);
        for (int length = CAP; target.size() == 0; length -= 500) {
            try {
                target.put(1L, new byte[length]);
                assertThat(length).isGreaterThan(CAP - CAP / 100 - 4 * 4096);
            } catch (StoreFullException e) {
                assertThat(cache.size()).as("after %d bytes", length).isEqualTo(100);
            }
        }
    }

    private Table<Long, byte[]> fullCache(TableOptions options) {
        Table<Long, byte[]> cache = table("cache", options);
        EvictionTest.fill(cache, 0, 3_000, 400);
        return cache;
    }

    private Table<Long, byte[]> table(String name, TableOptions options) {
        return store.table(name, Codecs.LONG, Codecs.BYTES, options);
    }

    private static long keyIn(Table<Long, ?> table, int partition) {
        return LongStream.iterate(-1, key -> key - 1)
                .filter(key -> table.partitionOf(key) == partition)
                .findFirst()
                .orElseThrow();
    }

    private static void startAndAwaitPause(Thread thread) {
        thread.start();
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            LockSupport.parkNanos(100_000);
        }
    }
}
