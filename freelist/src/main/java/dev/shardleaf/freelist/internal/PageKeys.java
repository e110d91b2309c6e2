package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the rows in some data pages of one heap. Each page is read at one moment, under its latch; by the time
 * that a key is used its row may have gone, or have no entry. Reusable, for one thread at a time, inside a gate.
 */
public final class PageKeys {
    private final RowBuffer keys = new RowBuffer();

    /** Holds the keys, as removals. */
    public RowBuffer keys() {
        return keys;
    }

    public void clear() {
        keys.clear();
    }

    /** Appends the key of every row in a page. It may be any that exists, and adds none unless it is the heap's. */
    public void addAll(RowHeap heap, int pageId) {
        visit(heap, pageId, RowFormat.NEVER, this);
    }

    /** Like {@link #addAll}, for the rows that have expired at {@code now}. */
    void addExpired(RowHeap heap, int pageId, long now) {
        visit(heap, pageId, now, this);
    }

    /** Returns how many keys {@link #addExpired} would add. */
    static int countExpired(RowHeap heap, int pageId, long now) {
        return visit(heap, pageId, now, null);
    }

    /** Counts the rows with a deadline up to {@code limit}. Having seen them all, it makes the page's earliest one exact. */
    private static int visit(RowHeap heap, int pageId, long limit, @Nullable PageKeys out) {
        long page = heap.pool.address(pageId);
        long version = Latch.lock(page);
        try {
            if (!heap.holds(page)) {
                return 0;
            }
            int count = 0;
            long earliest = RowFormat.NEVER;
            for (int slot = 0, slots = DataPage.slotCount(page); slot < slots; slot++) {
                int record = DataPage.record(page, slot, heap.pageBytes);
                long deadline = heap.reader().deadlineOf(page, version, record);
                earliest = Math.min(earliest, deadline);
                if (record != DataPage.VACANT && deadline <= limit) {
                    count++;
                    if (out != null) {
                        out.add(heap, page, record);
                    }
                }
            }
            DataPage.setEarliestDeadline(page, earliest);
            return count;
        } finally {
            Latch.unlockUnchanged(page); // No reader looks at the earliest deadline.
        }
    }

    private void add(RowHeap heap, long page, int record) {

        if (DataPage.isHead(record)) {
            int at = keys.reserve(2 * heap.pageBytes);
            heap.fragments.readStart(page, DataPage.offset(record), keys.array(), at);
            keys.commitKeyOnly();
        } else {
            int first = DataPage.headerInt(page, record);
            int keyLength = RowFormat.keyLength(first);
            int at = keys.reserveContent(keyLength);
            MEMORY.read(page, record + RowFormat.headerBytes(first), keys.array(), at, keyLength);
            keys.commitContent(keyLength, 0, true);
        }
    }
}
