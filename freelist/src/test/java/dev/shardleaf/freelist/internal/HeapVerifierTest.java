package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.row.RowFormat.NEVER;
import static dev.shardleaf.freelist.internal.TestHeap.PAGE_BYTES;
import static dev.shardleaf.freelist.internal.TestHeap.TENTH;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PagePool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Other tests lean on {@code verify}, so each of its checks must be able to fail. Offsets are from the layouts' drawings. */
class HeapVerifierTest {
    private static final int LONG_ROW = -1;

    private final PagePool pool = TestHeap.newPool(64);
    private final TestHeap rows = new TestHeap(pool, 1);
    private long page;

    @BeforeEach
    void fill() {
        rows.fill(3);
        rows.insert(LONG_ROW, 2 * 476 + TENTH, 70);
        rows.update(0, TENTH, 50);
        page = rows.pageOf(0);
    }

    @AfterEach
    void verifyAndClose() {
        rows.verify();
        pool.close();
    }

    @Test
    void findsDamageInADataPage() {
        assertFinds("slots run into records", page, () -> MEMORY.putShort(page, 30, 60));
        assertFinds("slots run into records", page, () -> MEMORY.putShort(page, 30, PAGE_BYTES + 1));
        assertFinds("out of bounds", page, () -> DataPage.setSlot(page, 1, PAGE_BYTES - 1));
        assertFinds("records overlap", page, () -> DataPage.setSlot(page, 1, DataPage.slotValue(page, 2)));
        assertFinds("record count", page, () -> MEMORY.putShort(page, 28, 9));
        assertFinds("free bytes", page, () -> MEMORY.putShort(page, 32, 1));
    }

    @Test
    void findsDamageInTheBuckets() {
        long second = rows.pageOf(10);
        assertFinds("wrong bucket", page, () -> DataPage.setBucket(page, 5));
        assertFinds("back link", page, () -> DataPage.setPrevious(page, 9));
        assertFinds("count of pages", second, () -> DataPage.setNext(second, PageHeader.NO_PAGE));
        assertFinds("no data page", second, () -> DataPage.setNext(second, firstFragmentId()));
    }

    @Test
    void findsAnOpenPageThatIsNotMarked() {
        for (int id = 100; id < 300; id++) {
            rows.insert(id, TENTH);
        }
        long open = rows.pageOf(299);
        assertFinds("not marked as open", open, () -> FreeSpaceBuckets.markTaken(open));
    }

    @Test
    void findsDeadlinesThatNoSweepWouldFind() {
        assertFinds("expires before", page, () -> DataPage.setEarliestDeadline(page, NEVER));
        assertFinds("nothing would find", page, () -> DataPage.setEarliestDeadline(page, 49));
    }

    @Test
    void findsABrokenChain() {
        long head = rows.pageOf(LONG_ROW);
        long first = pool.address(firstFragmentId());
        long last = pool.address(MEMORY.getInt(first, 28));
        assertFinds("does not exist", head, () -> MEMORY.putInt(head, headOffset() + 2, 9999));
        assertFinds("no fragment", first, () -> MEMORY.putInt(first, 28, rows.pageIdOf(0)));
        assertFinds("run on", last, () -> MEMORY.putInt(last, 28, firstFragmentId()));
    }

    private int headOffset() {
        return DataPage.offset(DataPage.slotValue(rows.pageOf(LONG_ROW), 0));
    }

    private int firstFragmentId() {
        return Fragments.firstFragment(rows.pageOf(LONG_ROW), headOffset());
    }

    /** Damages a page, and mends it again. */
    private void assertFinds(String message, long damagedPage, Runnable damage) {
        byte[] body = new byte[PAGE_BYTES - PageHeader.BYTES];
        MEMORY.read(damagedPage, PageHeader.BYTES, body, 0, body.length);
        damage.run();
        assertThatThrownBy(rows.heap::verify)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(message);
        MEMORY.write(damagedPage, PageHeader.BYTES, body, 0, body.length);
    }
}
