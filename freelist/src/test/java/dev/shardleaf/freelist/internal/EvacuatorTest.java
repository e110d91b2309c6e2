package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.PAGE_BYTES;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.page.PagePool;
import java.util.ArrayList;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EvacuatorTest {
    private static final int ALL = Integer.MAX_VALUE;
    private static final int CHUNK_PAGES = 64;

    private final PagePool pool = TestHeap.newPool(1024);
    private final Evacuator evacuator = new Evacuator();
    private TestHeap rows = new TestHeap(pool, 1);

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        pool.close();
    }

    @Test
    void sparsePagesBecomeFullOnes() {
        rows.fill(40);
        rows.removeIf(id -> id % 5 != 0);
        assertThat(rows.heap.garbageBytes()).isBetween(39 * 7L * TENTH, 40 * 8L * (TENTH + 2));

        int emptied = compact(ALL);

        // The buckets understate room, so the last page's rows may not be known to fit.
        assertThat(rows.owner.pagesInUse()).isEqualTo(40 - emptied).isBetween(8, 9);
        assertThat(rows.heap.garbageBytes()).isZero();
    }

    @Test
    void theEmptiestPageGoesFirstAndWholeIntoTheFullestThatCanTakeIt() {
        keepRows(5, 9, 2, 7, 4);

        assertThat(compact(1)).isEqualTo(1);

        assertThat(rows.pageIdOf(20)).isEqualTo(rows.pageIdOf(21)).isEqualTo(rows.pageIdOf(30));
        assertThat(rows.heap.garbageBytes()).isPositive();
    }

    @Test
    void rowsThatNoOnePageCanTakeAreSpread() {
        keepRows(3, 8, 8, 9);

        assertThat(compact(ALL)).isEqualTo(1);

        assertThat(rows.owner.pagesInUse()).isEqualTo(3);
    }

    @Test
    void garbageThatCannotFreeAPageIsLeftAndNotOfferedAgainUntilItGrows() {
        keepRows(7, 8, 8, 8);
        var before = Map.copyOf(rows.links);
        assertThat(rows.heap.garbageBytes()).isPositive();

        assertThat(compact(ALL)).isZero();

        assertThat(rows.links).isEqualTo(before);
        assertThat(rows.heap.garbageBytes()).isZero();
        rows.remove(0);
        assertThat(rows.heap.garbageBytes()).isPositive();
    }

    @Test
    void theVacantSlotsOfAPageNeedNoRoomElsewhere() {
        rows.fill(2);
        rows.removeIf(id -> id < 9 || id == 19 || id == 18);
        rows.update(9, TENTH - 4, NEVER);
        rows.update(10, 2 * TENTH, NEVER); // That leaves room for one row, and not for nine more slots.

        assertThat(compact(1)).isEqualTo(1);
    }

    @Test
    void lessThanHalfAPageIsNoGarbage() {
        keepRows(7, 10);
        assertThat(rows.heap.garbageBytes()).isZero();
    }

    @Test
    void aRowWhoseEntryIsBusyStaysAndIsTriedAgainLater() {
        keepRows(1, 5, 2);
        int pageId = rows.pageIdOf(0);
        rows.mayRelink = id -> false;

        assertThat(compact(ALL)).isZero();

        assertThat(rows.pageIdOf(0)).isEqualTo(pageId);
        assertThat(rows.heap.garbageBytes()).isPositive();
        rows.mayRelink = id -> true;
        assertThat(compact(ALL)).isEqualTo(2);
    }

    @Test
    void itGivesUpAfter256PagesThatItCouldNotEmpty() {
        IntStream.range(0, 600).forEach(id -> rows.insert(id, id % 2 == 0 ? 400 : 56));
        rows.removeIf(id -> id % 2 == 0);
        var asked = new ArrayList<Integer>();
        rows.mayRelink = id -> !asked.add(id);

        assertThat(compact(ALL)).isZero();

        assertThat(asked).hasSize(256).doesNotHaveDuplicates();
    }

    @Test
    void aRowThatOutgrowsItsTargetJustBeforeTheMoveStays() {
        keepRows(1, 8);
        int pageId = rows.pageIdOf(0);
        rows.mayRelink = id -> {
            rows.update(id, 3 * TENTH, NEVER);
            return true;
        };

        assertThat(compact(1)).isZero();

        assertThat(rows.pageIdOf(0)).isEqualTo(pageId);
    }

    @Test
    void anIndexThatThrowsLosesNoPage() {
        keepRows(2, 5, 5);
        rows.mayRelink = id -> 1 / (1 - id) > 0;
        assertThatThrownBy(() -> compact(ALL)).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void longRowsTakeTheirChainsAndDeadlinesAlong() {
        for (int id = 0; id < 90; id++) {
            rows.insert(id, 2 * 476 + 100 + id % 3, 1000 + id); // Four heads to a page.
        }
        rows.removeIf(id -> id % 4 != 0);

        assertThat(compact(ALL)).isEqualTo(23 - 6);
    }

    @Test
    void drainingMovesRowsAndFragmentsToTheLowestChunks() {
        var other = new TestHeap(pool, 1);
        other.fill(3 * CHUNK_PAGES);
        other.removeIf(id -> id / 10 == 5);
        rows.insert(0, 4 * PAGE_BYTES, 7); // A low page that leads to high ones.
        IntStream.range(1, 200).forEach(id -> rows.insert(id, id % 50 == 0 ? 3 * PAGE_BYTES : TENTH, 100 + id));
        rows.removeIf(id -> id % 7 == 3);
        other.removeIf(id -> id >= 10);
        int pages = rows.owner.pagesInUse();

        pool.shrink(this::drain);

        assertThat(pool.highestTakenId()).isLessThanOrEqualTo(CHUNK_PAGES);
        assertThat(pool.reservedBytes()).isEqualTo(CHUNK_PAGES * PAGE_BYTES);
        assertThat(rows.owner.pagesInUse()).isEqualTo(pages);
        other.verify();
    }

    @Test
    void aDrainedPageKeepsRowsThatHaveGrownPastTheFillFactor() {
        var other = new TestHeap(pool, 1);
        other.fill(2 * CHUNK_PAGES);
        rows = new TestHeap(pool, 0.5);
        IntStream.range(0, 5).forEach(id -> rows.insert(id, TENTH - 2));
        IntStream.range(0, 5).forEach(id -> rows.update(id, 2 * TENTH + 2, NEVER));
        other.removeIf(id -> true);

        pool.shrink(this::drain);

        assertThat(rows.owner.pagesInUse()).isEqualTo(1);
        assertThat(rows.pageIdOf(0)).isLessThanOrEqualTo(CHUNK_PAGES);
    }

    @Test
    void rowsStayIfTheLowPagesAreTakenMeanwhile() {
        var other = new TestHeap(pool, 1);
        other.fill(2 * CHUNK_PAGES);
        long link = rows.insert(0, 3 * PAGE_BYTES);
        other.removeIf(id -> true);

        pool.shrink(highestId -> {
            other.fill(CHUNK_PAGES);
            drain(highestId);
        });

        assertThat(rows.links.get(0)).isEqualTo(link);
        other.verify();
    }

    private void keepRows(int... rowsByPage) {
        rows.fill(rowsByPage.length);
        rows.removeIf(id -> id % 10 >= rowsByPage[id / 10]);
    }

    private int compact(int pages) {
        return evacuator.emptyWorstPages(rows.heap, rows, pages);
    }

    private void drain(int highestId) {
        IntStream.rangeClosed(1, highestId).filter(pool::exists).forEach(id -> evacuator.drain(rows.heap, rows, id));
    }
}
