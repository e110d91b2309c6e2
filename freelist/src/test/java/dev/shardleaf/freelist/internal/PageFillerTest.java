package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import java.util.ConcurrentModificationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PageFillerTest {
    private final PageFiller filler = new PageFiller();
    private final PagePool pool = TestHeap.newPool(8);
    private final TestHeap rows = new TestHeap(pool, 1);
    private final RowBuffer batch = new RowBuffer();

    @BeforeEach
    void fill() {
        rows.insert(-1, TENTH);
        IntStream.range(0, 20).forEach(id -> batch.addAll(TestHeap.row(id, TENTH, id == 15 ? 99 : NEVER)));
    }

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        pool.close();
    }

    @Test
    void fillsThePageToItsLastByte() {
        assertThat(add(batch, 2, 14)).isEqualTo(2 + 9);
    }

    @Test
    void aBlockMayHaveARowWithADeadline() {
        assertThat(add(batch, 12, 18)).isEqualTo(18);
        assertThat(DataPage.earliestDeadline(pool.address(rows.pageIdOf(-1)))).isEqualTo(99);
    }

    @Test
    void takesRowsThatDoNotLieEndToEndAsSeveralBlocks() {
        var selection = new RowSelection();
        selection.select(batch, new int[] {3, 4, 0, 9, 10, 11}, 6);
        assertThat(add(selection, 0, 6)).isEqualTo(6);
    }

    @Test
    void aRowWhoseLengthHasChangedSinceItWasMeasuredLeavesThePageAsItWas() {
        long[] links = new long[batch.size()];
        filler.measure(rows.heap, batch, 0, 5, links);
        batch.array()[batch.rowOffset(3) + 2]++;

        assertThatThrownBy(() -> filler.fill(rows.heap, rows.pageIdOf(-1), batch, 0, 5, links))
                .isInstanceOf(ConcurrentModificationException.class);
        assertThat(links).containsOnly(Link.NONE);
    }

    /** Adds the rows that fit the page, compares them and removes them again. */
    private int add(RowList list, int from, int to) {
        long[] links = new long[list.size()];
        int pageId = rows.pageIdOf(-1);
        filler.measure(rows.heap, list, from, to, links);
        int end = filler.endOfFit(from, to, DataPage.freeBytes(pool.address(pageId)));
        filler.fill(rows.heap, pageId, list, from, end, links);
        var read = new RowBuffer();
        for (int row = end - 1; row >= from; row--) {
            assertThat(rows.heap.reader().read(links[row], read)).isTrue();
            assertThat(read.sameRow(read.size() - 1, list, row)).isTrue();
        }
        IntStream.range(from, end).forEach(row -> rows.heap.remove(links[row]));
        return end;
    }
}
