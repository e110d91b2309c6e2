package dev.shardleaf.internal.bulk;

import static dev.shardleaf.core.internal.Memory.MEMORY;
import static dev.shardleaf.core.internal.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.Latch;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowFormat;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A queue of {@link Records} on a chain of pages. No record is split over two. One thread at a time.
 *
 * <pre>
 * 0        28     32           36
 * | header | next | used bytes | record | record | ...
 * </pre>
 */
final class Run {
    private static final int NEXT = PageHeader.BYTES + 3; // The padding aligns the ints.
    private static final int USED_BYTES = NEXT + Integer.BYTES;
    private static final int CONTENT = USED_BYTES + Integer.BYTES;
    private static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);

    private final PageOwner owner;
    private final PagePool pool;
    private int firstId = NO_PAGE;
    private long lastPage;
    private long size;

    Run(PageOwner owner) {
        this.owner = owner;
        this.pool = owner.pool();
    }

    long size() {
        return size;
    }

    /** Returns how many bytes of records a page holds. */
    int pageCapacity() {
        return pool.pageSize() - CONTENT;
    }

    /** Appends all of a buffer's records, and empties it. */
    void drain(RowBuffer records) {
        for (int from = 0, to; from < records.size(); from = to) {
            if (firstId == NO_PAGE || MEMORY.getInt(lastPage, USED_BYTES) + records.rowBytes(from) > pageCapacity()) {
                addPage();
            }
            int usedBytes = MEMORY.getInt(lastPage, USED_BYTES);
            int start = records.rowOffset(from);
            to = from + 1;
            while (to < records.size() && endOf(records, to) - start <= pageCapacity() - usedBytes) {
                to++;
            }
            int bytes = endOf(records, to - 1) - start;
            MEMORY.write(lastPage, CONTENT + usedBytes, records.array(), start, bytes);
            MEMORY.putInt(lastPage, USED_BYTES, usedBytes + bytes);
            size += to - from;
        }
        records.clear();
    }

    /** Moves the first page's records to the end of a buffer and frees the page, or returns false if there is none. */
    boolean takePage(RowBuffer out) {
        if (firstId == NO_PAGE) {
            return false;
        }
        int pageId = firstId;
        int sizeBefore = out.size();
        readPage(pageId, out);
        size -= out.size() - sizeBefore;
        firstId = nextOf(pageId);
        owner.free(pageId);
        return true;
    }

    /** Shows all records, some pages at a time, in a buffer that is lent for that. */
    void forEachSlice(RowBuffer slice, Consumer<RowBuffer> action) {
        for (int pageId = firstId; pageId != NO_PAGE; ) {
            slice.clear();
            for (; pageId != NO_PAGE && slice.bytes() < Scratch.SLICE_BYTES; pageId = nextOf(pageId)) {
                readPage(pageId, slice);
            }
            action.accept(slice);
        }
        slice.clear();
    }

    /** Returns the addresses of the pages, in order. */
    long[] pages() {
        return IntStream.iterate(firstId, pageId -> pageId != NO_PAGE, this::nextOf)
                .mapToLong(pool::address)
                .toArray();
    }

    /** Returns the big-endian word at an offset into a page's records. */
    static long wordAt(long page, int offset) {
        long word = MEMORY.getLong(page, CONTENT + offset);
        return LITTLE_ENDIAN ? Long.reverseBytes(word) : word;
    }

    private void readPage(int pageId, RowBuffer out) {
        long page = pool.address(pageId);
        int bytes = MEMORY.getInt(page, USED_BYTES);
        int at = out.reserve(bytes);
        int end = at + bytes;
        MEMORY.read(page, CONTENT, out.array(), at, bytes);
        while (out.bytes() < end) {
            out.commitRow(RowFormat.rowBytes(out.array(), out.bytes()));
        }
    }

    private int nextOf(int pageId) {
        return MEMORY.getInt(pool.address(pageId), NEXT);
    }

    private void addPage() {
        int pageId = owner.allocateLocked(PageHeader.STAGE);
        long page = pool.address(pageId);
        MEMORY.putInt(page, NEXT, NO_PAGE);
        MEMORY.putInt(page, USED_BYTES, 0);
        Latch.unlock(page);
        if (firstId == NO_PAGE) {
            firstId = pageId;
        } else {
            MEMORY.putInt(lastPage, NEXT, pageId);
        }
        lastPage = page;
    }

    private static int endOf(RowBuffer records, int record) {
        return record + 1 < records.size() ? records.rowOffset(record + 1) : records.bytes();
    }
}
