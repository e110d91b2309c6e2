package dev.shardleaf.freelist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.Evacuator;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where rows land: groups, the fill factor, and writers' extents. */
class PlacementTest {
    private static final byte[] KEY = new byte[8];

    private final SplittableRandom random = new SplittableRandom(1);
    private final PagePool memory = (PagePool) PageMemory.open(64 << 20);

    @AfterEach
    void close() {
        memory.close();
    }

    @Test
    void aGroupThatFitsAPageGetsOneWhateverHolesThereAre() {
        var list = new FreeList(memory);
        var links = new ArrayList<Long>();
        for (int round = 0; round < 2; round++) {
            for (int order = 0; order < 2000; order++) {
                long[] lines = insert(list, random.nextInt(5, 16), 100);
                assertThat(pagesOf(lines)).isEqualTo(1);
                LongStream.of(lines).forEach(links::add);
            }
            removeAtRandom(list, links, 0.05);
        }
        assertThat(memory.usedBytes()).isLessThan((long) (links.size() * 117 * 1.15));
        list.verify();
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 19, 24, 50, 1000})
    void groupsOfAnAwkwardSizeWasteABoundedShare(int rows) {
        var list = new FreeList(memory);
        var links = new ArrayList<Long>();
        for (int round = 0; round < 4; round++) {
            removeAtRandom(list, links, 0.3);
            while (links.size() < 30_000) {
                long[] group = insert(list, rows, 100);
                assertThat(rows > 35 || pagesOf(group) <= 2).isTrue();
                LongStream.of(group).forEach(links::add);
            }
            assertThat(memory.usedBytes()).isLessThan((long) (links.size() * 117 * 1.17));
        }
        list.verify();
    }

    @Test
    void aPageThatReachedItsMarkTakesRowsAgainOnlyWellBelowIt() {
        var list = new FreeList(memory, 0.8);
        long[] first = insert(list, 28, 100);
        assertThat(pagesOf(first)).isEqualTo(1);
        for (int removed = 0; removed < 7; removed++) {
            long stranger = insert(list, 1, 100)[0];
            assertThat(Link.pageId(stranger)).isNotEqualTo(Link.pageId(first[0]));
            list.removeDataRow(stranger);
            list.removeDataRow(first[removed]);
        }
        assertThat(Link.pageId(insert(list, 1, 100)[0])).isEqualTo(Link.pageId(first[0]));
        list.verify();
    }

    @Test
    void rowsGrowIntoTheKeptBytesUntilThePageIsFull() {
        var list = new FreeList(memory, 0.8);
        long[] links = insert(list, 28, 100);
        for (int length : new int[] {110, 130}) {
            for (long link : links) {
                assertThat(list.updateDataRow(link, rows(1, length), 0)).isTrue();
            }
        }
        assertThat(list.updateDataRow(links[0], rows(1, 143), 0)).isFalse();
        assertThat(list.updateDataRow(links[0], rows(1, 142), 0)).isTrue();
        assertThat(memory.usedBytes()).isEqualTo(4096);
        list.verify();
    }

    @Test
    void aRowLongerThanTheMarkGetsAPageOfItsOwn() {
        var list = new FreeList(memory, 0.1);
        assertThat(pagesOf(insert(list, 3, 3000))).isEqualTo(3);
        list.verify();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.09, 1.01, Double.NaN})
    void refusesAFillFactorOutOfRange(double fillFactor) {
        assertThatThrownBy(() -> new FreeList(memory, fillFactor)).hasMessageContaining("Use one from 0.1 to 1");
    }

    @Test
    void aRowThatMustMovePrefersANeighbouringPage() {
        var heap = new RowHeap(new PageOwner(memory), 1);
        long[] links = new long[35 * 40];
        new RowWriter().insertGroup(heap, false, rows(links.length, 100), 0, links.length, links);
        IntStream.range(0, 5).forEach(i -> heap.remove(links[35 * 22 + i]));
        IntStream.range(0, 2).forEach(i -> heap.remove(links[35 * 3 + i])); // The best fit, but far away.

        long moved = heap.insertDataRow(rows(1, 200), 0, links[35 * 20]);

        assertThat(Link.pageId(moved)).isEqualTo(Link.pageId(links[35 * 22]));
        heap.verify();
    }

    @Test
    void writersWhoTakeTurnsEachFillContiguousPagesOfTheirOwn() {
        var owner = new PageOwner(memory);
        var heap = new RowHeap(owner, 1);
        var writers = List.of(new RowWriter(), new RowWriter());
        List<List<Integer>> pages = List.of(new ArrayList<>(), new ArrayList<>());
        writers.forEach(writer -> writer.begin(heap, false));
        for (int call = 0; call < 2000; call++) {
            long[] links = new long[10];
            writers.get(call % 2).insertDataRows(rows(10, 100), 0, 10, links, 1_000_000);
            LongStream.of(links).mapToInt(Link::pageId).forEach(pages.get(call % 2)::add);
        }
        writers.forEach(RowWriter::end);

        assertThat(Collections.disjoint(Set.copyOf(pages.get(0)), Set.copyOf(pages.get(1))))
                .isTrue();
        List<Integer> ids = pages.get(0).stream().distinct().toList();
        assertThat(IntStream.range(1, ids.size())
                        .filter(i -> ids.get(i) != ids.get(i - 1) + 1)
                        .count())
                .as("jumps among %d pages", ids.size())
                .isBetween(1L, 10L);
        assertThat(writers.get(0).peakReservedPages()).isEqualTo(64);
        owner.verify(heap.verify().pages());
        memory.verify(owner.pagesInUse());
    }

    @Test
    void aHeapAdoptsAnothersRowsUnderTheSameLinks() {
        var owner = new PageOwner(memory);
        var heap = new RowHeap(owner, 1);
        var other = new RowHeap(new PageOwner(memory), 1);
        heap.insertDataRow(rows(1, 10), 0);
        long[] links = IntStream.range(0, 200)
                .mapToLong(i -> other.insertDataRow(rows(1, 50 * i), 0))
                .toArray();

        heap.adopt(other);

        var read = new RowBuffer();
        for (int i = 0; i < links.length; i++) {
            assertThat(heap.reader().read(links[i], read)).isTrue();
            assertThat(read.valueLength(i)).isEqualTo(50 * i);
        }
        assertThat(heap.verify().rows()).isEqualTo(201);
        owner.verify(heap.verify().pages());
        memory.verify(owner.pagesInUse());
    }

    @Test
    void garbageThatIsMadeDuringAFruitlessCompactionIsNotForgotten() {
        var heap = new RowHeap(new PageOwner(memory), 1);
        long[] links = new long[400];
        new RowWriter().insertGroup(heap, false, rows(links.length, 980), 0, links.length, links);
        LongStream.of(links).filter(link -> Link.slot(link) == 3).forEach(heap::remove);
        IndexCompactor busyRemover = new IndexCompactor() {
            @Override
            public boolean tryRelink(byte[] key, int offset, int length, long link, LongUnaryOperator move) {
                if (Link.slot(link) == 0) {
                    heap.remove(link + 1);
                    heap.remove(link + 2);
                }
                return true; // As when the target has no room after all.
            }

            @Override
            public ReentrantLock shapeLock() {
                return new ReentrantLock();
            }

            @Override
            public int pack() {
                return 0;
            }

            @Override
            public void drain() {}
        };

        assertThat(new Evacuator().emptyWorstPages(heap, busyRemover, 1)).isZero();

        assertThat(heap.garbageBytes()).isGreaterThan(memory.usedBytes() / 2);
    }

    private void removeAtRandom(FreeList list, List<Long> links, double share) {
        Collections.shuffle(links, new Random(random.nextLong()));
        var doomed = links.subList((int) (links.size() * (1 - share)), links.size());
        doomed.forEach(list::removeDataRow);
        doomed.clear();
    }

    private static long[] insert(FreeList list, int count, int valueLength) {
        long[] links = new long[count];
        list.insertDataRows(rows(count, valueLength), links);
        return links;
    }

    private static RowBuffer rows(int count, int valueLength) {
        var rows = new RowBuffer();
        IntStream.range(0, count).forEach(row -> rows.put(KEY, new byte[valueLength]));
        return rows;
    }

    private static long pagesOf(long[] links) {
        return LongStream.of(links).map(Link::pageId).distinct().count();
    }
}
