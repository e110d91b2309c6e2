package dev.shardleaf.freelist.internal;

import static dev.shardleaf.freelist.internal.TestHeap.PAGE_BYTES;
import static dev.shardleaf.freelist.internal.TestHeap.idsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.freelist.internal.IndexReader.Wanted;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IndexReaderTest {
    private static final int ROWS = 200;
    private static final int ROW_BYTES = 50;
    private static final int LONG_ROW = 20;

    private final PagePool pool = TestHeap.newPool(64);
    private final TestHeap rows = new TestHeap(pool, 1);
    private final RetryingIndex index = new RetryingIndex(rows.links);
    private final IndexReader reader = new IndexReader();
    private final RowBuffer out = new RowBuffer();

    @BeforeEach
    void fill() {
        IntStream.range(0, ROWS).forEach(id -> rows.insert(id, id == LONG_ROW ? 2 * PAGE_BYTES : ROW_BYTES));
    }

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        pool.close();
    }

    @Test
    void aLookupAppendsOnlyTheRowOfItsLastAttempt() {
        RowBuffer keys = new RowBuffer().remove(TestHeap.key(7)).remove(TestHeap.key(ROWS));

        assertThat(reader.find(index, rows.heap.reader(), keys, 0, out)).isTrue();
        assertThat(reader.find(index, rows.heap.reader(), keys, 1, out)).isFalse();

        assertThat(idsOf(out)).containsExactly(7);
        assertThat(rows.isStored(out, 0)).isTrue();
        assertThat(List.of(reader.contains(index, keys, 0), reader.contains(index, keys, 1)))
                .containsExactly(true, false);
    }

    @ParameterizedTest
    @EnumSource
    void aScanAppendsWhatIsWantedOfEachEntry(Wanted wanted) {
        scan(wanted, Integer.MAX_VALUE, Integer.MAX_VALUE);

        assertThat(idsOf(out)).isEqualTo(List.copyOf(rows.links.keySet()));
        for (int id = 0; id < ROWS; id++) {
            boolean keyOnly = wanted == Wanted.KEYS || (wanted == Wanted.SMALL_ROWS && id == LONG_ROW);
            assertThat(keyOnly ? out.isRemoval(id) : rows.isStored(out, id)).isTrue();
        }
    }

    @Test
    void aScanStopsAtItsRowsOrOnceItHasItsBytes() {
        scan(Wanted.ROWS, 150, Integer.MAX_VALUE);
        assertThat(out.size()).isEqualTo(150);
        scan(Wanted.ROWS, ROWS, 10 * ROW_BYTES);
        assertThat(out.size()).isEqualTo(10);
        scan(Wanted.ROWS, ROWS, 10 * ROW_BYTES + 1);
        assertThat(out.size()).isEqualTo(11);
    }

    @Test
    void rereadingBringsTheLaterRowsUpToDate() {
        scan(Wanted.SMALL_ROWS, 23, Integer.MAX_VALUE);
        rows.removeIf(id -> id == 17 || id == 21);
        rows.update(19, 30, RowFormat.NEVER);

        reader.reread(index, rows.heap.reader(), out, 18);

        assertThat(idsOf(out)).endsWith(17, 18, 19, LONG_ROW, 22);
        assertThat(rows.isStored(out, 19) && out.isRemoval(LONG_ROW)).isTrue();
    }

    private void scan(Wanted wanted, int maxRows, int maxBytes) {
        out.clear();
        reader.scan(index, rows.heap.reader(), index.cursor(), wanted, out, maxRows, maxBytes);
    }
}
