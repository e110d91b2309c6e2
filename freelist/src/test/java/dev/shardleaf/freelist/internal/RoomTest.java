package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.PAGE_BYTES;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which page's room a row gets, to the byte, and how room is reported. */
class RoomTest {
    private final PagePool pool = TestHeap.newPool(8192);
    private final TestHeap rows = new TestHeap(pool, 1);

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        pool.close();
    }

    @Test
    void aSmallHeapGivesASingleRowTheFullestPage() {
        rows.fill(OpenPages.MIN_HEAP_PAGES - 1);
        rows.insert(-1, TENTH);
        rows.remove(0);
        assertThat(Link.pageId(rows.insert(0, TENTH))).isEqualTo(rows.pageIdOf(1));
    }

    @Test
    void aLargerHeapFillsItsOpenPageFirst() {
        rows.fill(OpenPages.MIN_HEAP_PAGES + 1);
        rows.insert(-1, TENTH);
        rows.remove(0);
        assertThat(Link.pageId(rows.insert(0, TENTH))).isEqualTo(rows.pageIdOf(-1));
        assertThat(insertFromNewThreads(2)).containsOnly(rows.pageIdOf(-1));
    }

    @Test
    void theThreadsOfALargeHeapHaveOpenPagesOfTheirOwnWhichAnyoneGetsOnceMemoryIsFull() {
        IntStream.rangeClosed(0, 64 * OpenPages.STRIPES).forEach(id -> rows.insert(id, PAGE_BYTES - 54));
        int[] pageIds = insertFromNewThreads(OpenPages.STRIPES);
        long openPages = IntStream.of(pageIds).distinct().count();
        assertThat(openPages).isGreaterThan(1);
        rows.verify();
        refusePages();

        for (int id = 10_000; id < 10_000 + 10 * openPages - pageIds.length; id++) {
            rows.insert(id, TENTH);
        }

        assertThatThrownBy(() -> rows.insert(-1, TENTH)).isInstanceOf(OutOfPagesException.class);
    }

    @ParameterizedTest(name = "room {0} pages away: {1}")
    @CsvSource({"4, true", "-4, true", "5, false", "-5, false"})
    void aRowThatMustMoveLooksFourPagesEitherWay(int distance, boolean goesThere) {
        rows.fill(12);
        int roomy = 10 * (6 + distance);
        rows.remove(roomy);
        rows.remove(0); // The first choice of any other row.

        long link = rows.heap.insertDataRow(TestHeap.row(0, TENTH, NEVER), 0, rows.links.get(60));

        assertThat(Link.pageId(link)).isEqualTo(rows.pageIdOf(goesThere ? roomy + 1 : 1));
        rows.heap.remove(link);
    }

    @Test
    void aRowThatMustMoveLeavesAloneThePageThatAGroupIsFilling() {
        rows.fill(1);
        var writer = new RowWriter();
        long[] links = new long[1];
        writer.begin(rows.heap, true);
        writer.insertDataRows(group(1), 0, 1, links, 0);

        long moved = rows.heap.insertDataRow(group(1), 0, rows.links.get(0));

        assertThat(Link.pageId(moved)).isNotEqualTo(Link.pageId(links[0]));
        rows.heap.remove(moved);
        rows.heap.remove(links[0]);
        assertThat(rows.owner.pagesInUse())
                .as("the empty page is still the writer's")
                .isEqualTo(2);
        writer.end();
    }

    /** A long group has eight pages or more. */
    @ParameterizedTest(name = "{0} rows use the hole: {1}")
    @CsvSource({"3, true", "4, false", "65, false", "75, true"})
    void aGroupUsesAHoleIfItFitsWholeOrIsLong(int count, boolean usesHole) {
        rows.fill(2);
        rows.removeIf(id -> id < 3);
        rows.update(3, TENTH - 4, NEVER); // The bytes for the slots of a group are counted even if some are vacant.
        long[] links = new long[count];

        new RowWriter().insertGroup(rows.heap, true, group(count), 0, count, links);

        assertThat(Link.pageId(links[0]) == rows.pageIdOf(3)).isEqualTo(usesHole);
        LongStream.of(links).forEach(rows.heap::remove);
    }

    @Test
    void aGroupLooksAtEightPagesThatMayJustFitIt() {
        for (int tooSmall : new int[] {7, 8}) {
            for (int id = 0; id <= tooSmall; id++) {
                rows.insert(id, id == 0 ? 251 : 252); // All in one bucket, the first last.
            }
            long[] links = new long[1];

            new RowWriter().insertGroup(rows.heap, true, TestHeap.row(0, 205, NEVER), 0, 1, links);

            assertThat(Link.pageId(links[0]) == rows.pageIdOf(0)).isEqualTo(tooSmall == 7);
            rows.heap.remove(links[0]);
            rows.removeIf(id -> true);
        }
    }

    @Test
    void aGroupThatComesInPartsTakesAHoleOnlyIfItsLaterRowsFitToo() {
        rows.fill(1);
        rows.removeIf(id -> id < 7);
        for (int laterRows : new int[] {4, 6}) {
            var writer = new RowWriter();
            long[] links = new long[4];
            writer.begin(rows.heap, true);
            writer.insertDataRows(group(4), 2, 4, links, laterRows);
            writer.end();

            assertThat(Link.pageId(links[2]) == rows.pageIdOf(7)).isEqualTo(laterRows == 4);
            LongStream.of(links).skip(2).forEach(rows.heap::remove);
        }
    }

    @Test
    void aLongRowThatFindsMemoryFullAsksForAllThePagesThatItStillNeeds() {
        try (var small = TestHeap.newPool(4)) {
            var asked = new ArrayList<Integer>();
            small.whenFull(pages -> !asked.add(pages));
            var full = new TestHeap(small, 1);

            assertThatThrownBy(() -> full.insert(0, 10 * 476)).isInstanceOf(OutOfPagesException.class);

            assertThat(asked).containsExactly(10 - 4 + RowHeap.PAGES_BESIDE_CHAIN);
            full.verify();
        }
    }

    @Test
    void aNewFillFactorHoldsForPagesThatAreTakenLater() {
        rows.insert(0, TENTH);
        rows.heap.setFillFactor(0.5);
        IntStream.range(1, 20).forEach(id -> rows.insert(id, TENTH));
        assertThat(rows.owner.pagesInUse()).isEqualTo(1 + 2);
    }

    @Test
    void pagesAreReportedByTheirRoomOverSeveralHeaps() {
        var other = new TestHeap(pool, 1);
        rows.fill(3);
        rows.remove(0);
        other.insert(0, 200);
        var counts = new BucketCounts();

        counts.add(rows.heap);
        counts.add(other.heap);

        var byLeastRoom = counts.byLeastRoom(PAGE_BYTES);
        byLeastRoom.values().removeIf(pages -> pages == 0);
        assertThat(byLeastRoom).isEqualTo(Map.of(0, 2L, TENTH, 1L, 256, 1L));
        assertThat(RowHeap.fillOf(other.pageOf(0), PAGE_BYTES)).isEqualTo((52 + 2 + 200.0) / PAGE_BYTES);
    }

    private int[] insertFromNewThreads(int threads) {
        return IntStream.range(0, threads)
                .map(i -> CompletableFuture.supplyAsync(
                                () -> rows.insert(-2 - i, TENTH), task -> new Thread(task).start())
                        .thenApply(Link::pageId)
                        .join())
                .toArray();
    }

    private void refusePages() {
        pool.beforeAllocation(() -> {
            throw new OutOfPagesException("planted");
        });
    }

    private static RowBuffer group(int count) {
        var group = new RowBuffer();
        IntStream.range(0, count).forEach(id -> group.addAll(TestHeap.row(id, TENTH, NEVER)));
        return group;
    }
}
