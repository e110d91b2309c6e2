package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A writer places singly whatever is left here, so only these tests notice if blocks stop short. */
class ShortRowsTest {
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
        assertThat(add(batch, 2, 20)).isEqualTo(2 + 9);
    }

    @Test
    void stopsAtTheEndOfTheRangeAndBeforeARowWithADeadline() {
        assertThat(add(batch, 2, 5)).isEqualTo(5);
        assertThat(add(batch, 12, 20)).isEqualTo(15);
    }

    @Test
    void takesRowsThatDoNotLieEndToEndAsSeveralBlocks() {
        var selection = new RowSelection();
        selection.select(batch, new int[] {3, 4, 0, 9, 10, 11}, 6);
        assertThat(add(selection, 0, 6)).isEqualTo(6);
    }

    /** Adds rows to the page, compares them and removes them again. */
    private int add(RowList list, int from, int to) {
        long[] links = new long[list.size()];
        int end = ShortRows.add(rows.heap, rows.pageIdOf(-1), list, from, to, links);
        var read = new RowBuffer();
        for (int row = end - 1; row >= from; row--) {
            assertThat(rows.heap.reader().read(links[row], read)).isTrue();
            assertThat(read.sameRow(read.size() - 1, list, row)).isTrue();
        }
        IntStream.range(from, end).forEach(row -> rows.heap.remove(links[row]));
        return end;
    }
}
