package dev.shardleaf.hashindex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.BulkMerge;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.hashindex.internal.NewEntries;
import dev.shardleaf.hashindex.internal.Slots;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shape of a hash table: how many pages it holds, reads and writes. */
class HashTableTest implements EntryUpdater {
    private KeyOrder order = KeyOrder.hashedBy(new KeyedHash(1, 2));
    private PagePool pool;
    private PageOwner owner;
    private RowHeap heap;
    private HashTable table;
    private IndexAccess access;
    private RowList written;
    private boolean removing;

    private void open(int pageBytes, Slots slots) {
        pool = new PagePool(256 << 20, pageBytes, "Closed.");
        owner = new PageOwner(pool);
        heap = new RowHeap(owner, 1);
        table = new HashTable(owner, heap.reader(), order, slots);
        access = table.newAccess();
    }

    private void open() {
        open(4096, Slots.forPages(4096));
    }

    @AfterEach
    void verifyAndClose() {
        owner.verify(heap.verify().pages() + indexPages());
        pool.close();
    }

    @Test
    void holdsNoPageWhenEmptyAndOneForAFewKeys() {
        open();
        assertThat(indexPages()).isZero();
        put(0, 300, HashTableTest::number);
        assertThat(indexPages()).isOne();
        put(300, 30_000, HashTableTest::number);
        remove(20, 30_000);
        assertThat(indexPages()).isOne();
        remove(0, 20);
        assertThat(pool.usedBytes()).isZero();
    }

    /** Clustered keys would need overflow pages beside empty ones, or would share one partition's few pages. */
    @ParameterizedTest
    @ValueSource(strings = {"sequential", "last bytes", "high bits", "one partition of 256"})
    void regularKeysFillPagesEvenly(String kind) {
        open();
        int[] next = {0};
        IntFunction<byte[]> keys = id -> switch (kind) {
            case "sequential" -> number(id);
            case "last bytes" -> ("a long prefix that all keys share/" + id).getBytes(StandardCharsets.UTF_8);
            case "high bits" -> number((long) id << 44);
            default ->
                Stream.generate(() -> number(next[0]++))
                        .filter(key -> CollidingKeys.PUBLIC_HASH.of(key, 0, key.length) >>> 56 == 0)
                        .findFirst()
                        .orElseThrow();
        };
        for (int id = 0; id < 20_000; id++) {
            put(id, id + 1, keys);
        }
        assertThat(indexPages() * 4096 / 20_000.0).isLessThan(17);
    }

    @ParameterizedTest(name = "{1} keys into {0}")
    @CsvSource({"0, 50000", "50000, 50000", "50000, 5000", "1000, 80000"})
    void aBulkMergeWritesEachPageOnce(int before, int added) {
        open();
        put(0, before, HashTableTest::number);
        long writes = table.pageWrites();
        put(before, before + added, HashTableTest::number);
        assertThat(table.pageWrites() - writes).isBetween(indexPages() * 9 / 10, indexPages());
    }

    @Test
    void aSmallBatchWritesOnlyItsOwnPages() {
        open();
        put(0, 100_000, HashTableTest::number);
        long writes = table.pageWrites();
        put(100_000, 100_020, HashTableTest::number);
        assertThat(table.pageWrites() - writes).isBetween(15L, 50L);
    }

    @Test
    void noSingleInsertRewritesMoreThanAFewBuckets() {
        open(512, Slots.forPages(512));
        for (int id = 0; id < 50_000; id++) {
            long writes = table.pageWrites();
            put(id, id + 1, HashTableTest::number);
            assertThat(table.pageWrites() - writes).isLessThan(60);
        }
    }

    @Test
    void aReservedTableTakesKeysInItsOrderWithoutGrowing() {
        open();
        table.reserve(30_000);
        long pages = indexPages();
        RowList sorted = sorted(0, 30_000, HashTableTest::number);
        for (int row = 0; row < sorted.size(); row += 500) {
            write(sorted, row, row + 500);
        }
        table.reserve(0);
        assertThat(indexPages()).isBetween(pages, pages + 2);
    }

    @Test
    void aReservationThatIsNotUsedOrCannotBeMetLeavesNoPage() {
        open();
        table.reserve(Long.MAX_VALUE);
        assertThat(pool.reservedBytes()).isZero();
        table.reserve(100_000);
        assertThat(indexPages()).isGreaterThan(300);
        table.reserve(0);
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void keysInScanOrderWorkWithoutAReservation() {
        open();
        RowList sorted = sorted(0, 20_000, HashTableTest::number);
        IntStream.range(0, sorted.size()).forEach(row -> write(sorted, row, row + 1));
        assertThat(indexPages() * 4096 / 20_000.0).isLessThan(30);
        removing = true;
        write(sorted, 0, sorted.size() - 10);
        assertThat(indexPages()).isOne();
    }

    @Test
    void keysWithOnePublicHashAreSpreadLikeAnyOthers() {
        open();
        put(0, 8000, id -> CollidingKeys.of(id, 0));
        IndexProbes probes = access.probes();
        int foundAtFirstTry = 0;
        for (int id = 0; id < 8000; id++) {
            byte[] key = CollidingKeys.of(id, 0);
            RowList one = new RowBuffer().remove(key);
            probes.clear();
            probes.add(table, one, 0);
            probes.run(one);
            foundAtFirstTry += probes.link(0) == access.find(table, key, 0, key.length, null) ? 1 : 0;
        }
        assertThat(foundAtFirstTry).isGreaterThan(7900);
    }

    @Test
    void keysWithOneHashWorkAndTakeSpaceInProportion() {
        order = KeyOrder.hashedBy(CollidingKeys.PUBLIC_HASH);
        open();
        assertThat(hashOf(CollidingKeys.of(1, 0))).isEqualTo(hashOf(CollidingKeys.of(2, 0)));
        put(0, 1500, id -> CollidingKeys.of(id, 0));
        assertThat(indexPages()).isLessThan(3 * 1500 / 300);

        var scanned = new RowBuffer();
        for (IndexCursor cursor = table.cursor(); !cursor.isEmpty(); ) {
            access.step(table, cursor, 100, new IndexAccess.StepFetcher() {
                @Override
                public int fetch(long[] links, int count) {
                    IntStream.range(0, count).forEach(position -> access.copyKey(position, scanned));
                    return count;
                }

                @Override
                public void discard() {
                    throw new AssertionError("No one is writing.");
                }
            });
        }
        assertThat(List.of(scanned.size(), order.endOfAscendingRun(scanned, 0, scanned.size())))
                .containsOnly(1500);
    }

    @ParameterizedTest(name = "{0}-byte slots in {1}-byte pages")
    @CsvSource({"64, 512", "256, 512", "512, 1024", "128, 32768"})
    void everyLayoutWorks(int slotBytes, int pageBytes) {
        open(pageBytes, new Slots(pageBytes, slotBytes, Integer.MAX_VALUE));
        put(0, 10_000, HashTableTest::number);
        remove(0, 7000);
        assertThat(table.size()).isEqualTo(3000);
    }

    @Test
    void aMergeThatLacksAnyOfItsPagesChangesNothing() {
        open(512, new Slots(512, 64, 2));
        put(0, 9300, HashTableTest::number);
        NewEntries added = entriesFor(sorted(9300, 9500, HashTableTest::number));
        long usedBytes = pool.usedBytes();
        var left = new AtomicInteger();
        pool.beforeAllocation(() -> {
            if (left.getAndDecrement() == 0) {
                throw new OutOfPagesException("Planted.");
            }
        });
        int allowed = 0;
        for (;
                catchThrowable(() -> BulkMerge.prepare(table, added).cancel()) instanceof OutOfPagesException;
                left.set(++allowed)) {
            assertThat(pool.usedBytes()).isEqualTo(usedBytes);
        }
        assertThat(allowed).isGreaterThan(100);
        assertThat(pool.usedBytes()).isEqualTo(usedBytes);

        left.set(allowed);
        BulkMerge merge = BulkMerge.prepare(table, added);
        left.set(0);
        merge.commit();
        assertThat(table.size()).isEqualTo(9500);
        owner.verify(heap.verify().pages() + indexPages());
        remove(0, 9500);
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void compactionLeavesAloneOnlyTheRowThatIsBeingDecided() {
        open();
        put(0, 2, HashTableTest::number);
        IndexCompactor compactor = table.newCompactor();
        var relinked = new ArrayList<Boolean>();
        access.update(
                table,
                sorted(0, 1, HashTableTest::number),
                0,
                1,
                new EntryUpdater() {
                    @Override
                    public long decide(int row, long current) {
                        relinked.add(compactor.tryRelink(number(0), 0, 8, current, link -> link));
                        relinked.add(compactor.tryRelink(number(1), 0, 8, Link.MAX, link -> link));
                        relinked.add(compactor.tryRelink(
                                number(1), 0, 8, table.newAccess().find(table, number(1), 0, 8, null), link -> link));
                        return current;
                    }

                    @Override
                    public void settle(int row, long previous, long decided, boolean applied) {}
                },
                false);
        assertThat(relinked).containsExactly(false, false, true);
    }

    /** A freed slot may go to a row with the same key that has no entry, so the key alone does not vouch for a row. */
    @Test
    void aReaderDistrustsARowWhoseEntryChangedWhileItWasRead() {
        open();
        put(0, 1, HashTableTest::number);
        RowList keys = written;
        IndexAccess reader = table.newAccess();
        IndexProbes probes = reader.probes();
        probes.add(table, keys, 0);
        probes.run(keys);
        assertThat(probes.vouchesFor(0, keys, keys)).isTrue();

        long found = reader.find(table, number(0), 0, 8, link -> {
            remove(0, 1);
            return keys;
        });
        assertThat(found).isEqualTo(Link.NONE);
        assertThat(probes.vouchesFor(0, keys, keys)).isFalse();
    }

    @Override
    public long decide(int row, long current) {
        return removing ? Link.NONE : heap.insertDataRow(written, row);
    }

    @Override
    public void settle(int row, long previous, long decided, boolean applied) {
        if (previous != Link.NONE) {
            heap.remove(previous);
        }
    }

    private long indexPages() {
        return table.verify((key, link) -> {});
    }

    private void put(int from, int to, IntFunction<byte[]> keys) {
        removing = false;
        write(sorted(from, to, keys), 0, to - from);
    }

    private void remove(int from, int to) {
        removing = true;
        write(sorted(from, to, HashTableTest::number), 0, to - from);
    }

    private void write(RowList keys, int from, int to) {
        written = keys;
        access.update(table, keys, from, to, this, false);
    }

    private NewEntries entriesFor(RowList keys) {
        long[] links = IntStream.range(0, keys.size())
                .mapToLong(row -> heap.insertDataRow(keys, row))
                .toArray();
        return new NewEntries() {
            @Override
            public int size() {
                return links.length;
            }

            @Override
            public long hash(int index) {
                return order.hashOf(keys, index);
            }

            @Override
            public long link(int index) {
                return links[index];
            }
        };
    }

    private RowList sorted(int from, int to, IntFunction<byte[]> keys) {
        var rows = new RowBuffer();
        IntStream.range(from, to).forEach(id -> rows.put(keys.apply(id), new byte[0]));
        var sorted = new SortedRows();
        sorted.sort(rows, null, order);
        return sorted.distinct();
    }

    private long hashOf(byte[] key) {
        return order.hashOf(key, 0, key.length);
    }

    private static byte[] number(long value) {
        return ByteBuffer.allocate(8).putLong(value).array();
    }
}
