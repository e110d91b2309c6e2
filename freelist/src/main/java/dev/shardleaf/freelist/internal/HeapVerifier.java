package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.RowFormat;

/** Checks every page of a heap whose writers are stopped. */
final class HeapVerifier {
    private final RowHeap heap;
    private long rows;
    private long pages;
    private long rowBytes;

    private HeapVerifier(RowHeap heap) {
        this.heap = heap;
    }

    static RowHeap.Census verify(RowHeap heap) {
        HeapVerifier verifier = new HeapVerifier(heap);
        heap.placement.verify(verifier::verifyPage);
        Damage.check(
                verifier.rowBytes == heap.rowBytes(), "miscounted bytes of rows", heap.rowBytes() - verifier.rowBytes);
        return new RowHeap.Census(verifier.rows, verifier.pages);
    }

    private void verifyPage(int pageId) {
        boolean isData = heap.pool.exists(pageId) && heap.holds(heap.pool.address(pageId));
        Damage.check(isData, "a bucket holds a page that is no data page", pageId);
        long page = heap.pool.address(pageId);
        DataPage.verify(page, pageId, heap.pageBytes);
        rows += DataPage.recordCount(page);
        pages += 1 + verifyFragments(page); // Before the deadlines, which may lie in fragments.
        verifyDeadlines(page, pageId);
    }

    private long verifyFragments(long page) {
        long fragments = 0;
        for (int slot = 0; slot < DataPage.slotCount(page); slot++) {
            int record = DataPage.slotValue(page, slot);
            fragments += DataPage.isHead(record) ? heap.fragments.verify(page, DataPage.offset(record)) : 0;
            rowBytes += record == DataPage.VACANT ? 0 : heap.rowBytesOf(page, record);
        }
        return fragments;
    }

    private void verifyDeadlines(long page, int pageId) {
        long version = Latch.lock(page);
        try {
            long earliest = DataPage.earliestDeadline(page);
            for (int slot = 0; slot < DataPage.slotCount(page); slot++) {
                long deadline = heap.reader().deadlineOf(page, version, DataPage.slotValue(page, slot));
                Damage.check(deadline >= earliest, "a row expires before the earliest deadline of page", pageId);
            }
            boolean known = earliest == RowFormat.NEVER
                    || (heap.reader().hasDeadlines() && heap.pool.deadlines().earliestAround(pageId) <= earliest);
            Damage.check(known, "nothing would find the expired rows of page", pageId);
        } finally {
            Latch.unlockUnchanged(page);
        }
    }
}
