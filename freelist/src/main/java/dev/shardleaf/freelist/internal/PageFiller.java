package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.freelist.internal.DataPage.SLOT_BYTES;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Arrays;

/**
 * Copies a batch's rows into locked data pages. Rows that lie end to end in the batch are a <i>block</i>, which goes in with one copy.
 * Reusable, for one thread at a time.
 *
 * <p>Pages trust the lengths in their rows, and a careless user may change a batch while it is being written. So each row is measured
 * once, and its length is read again from the page before the page counts it.
 */
final class PageFiller {
    /** What each row takes of a data page, slot included, from {@link #firstRow} on. A removal takes nothing. */
    private int[] sizes = {};

    private int firstRow;

    /**
     * Measures a range of rows, and returns what they take of data pages. It writes the whole pages of long rows now, while no latch is
     * held, and negates the id of the first as such a row's link.
     */
    long measure(RowHeap heap, RowList rows, int from, int to, long[] links) {
        if (sizes.length < to - from) {
            sizes = new int[Math.max(to - from, 2 * sizes.length)];
        }
        firstRow = from;
        long bytes = 0;
        for (int row = from; row < to; row++) {
            int size = 0;
            if (!rows.isRemoval(row)) {
                int rowBytes = rows.rowBytes(row);
                RowHeap.checkUnchanged(rowBytes >= RowFormat.SHORT_HEADER_BYTES);
                size = heap.recordBytes(rowBytes) + SLOT_BYTES;
                links[row] = -heap.writeFragments(rows, row, rowBytes);
            }
            sizes[row - from] = size;
            bytes += size;
        }
        return bytes;
    }

    int sizeOf(int row) {
        return sizes[row - firstRow];
    }

    /** Returns where the rows end that fit so many bytes. */
    int endOfFit(int from, int to, int room) {
        int row = from;
        for (int left = room; row < to && (left -= sizeOf(row)) >= 0; ) {
            row++;
        }
        return row;
    }

    /** Adds rows that fit the page, sets their links, and returns what they take of it. */
    int fill(RowHeap heap, int pageId, RowList rows, int from, int to, long[] links) {
        long page = heap.pool.address(pageId);
        int bytes = 0;
        for (int row = from, end; row < to; row = end) {
            end = row + 1;
            int size = sizeOf(row);
            if (size > 0 && links[row] == Link.NONE && !DataPage.hasHoles(page)) {
                for (; end < to && follows(rows, end) && links[end] == Link.NONE; end++) {
                    size += sizeOf(end);
                }
                addBlock(heap, pageId, rows, row, end, size - (end - row) * SLOT_BYTES, links);
            } else if (size > 0) {
                links[row] = heap.place(pageId, rows, row, (int) -links[row]);
            }
            bytes += size;
        }
        return bytes;
    }

    int heapBytes() {
        return Integer.BYTES * sizes.length;
    }

    /** Returns whether a row is a put that starts where the one before it ends. */
    private boolean follows(RowList rows, int row) {
        return sizeOf(row) > 0 && rows.rowOffset(row) == rows.rowOffset(row - 1) + sizeOf(row - 1) - SLOT_BYTES;
    }

    /** The first row gets the last slot, so that later slots have earlier records, as they do when rows come singly. */
    private void addBlock(RowHeap heap, int pageId, RowList rows, int from, int to, int blockBytes, long[] links) {
        long page = heap.pool.address(pageId);
        int slot = DataPage.slotCount(page) + to - from;
        int offset = DataPage.heapStart(page) - blockBytes;
        RowHeap.checkUnchanged(offset >= DataPage.slotOffset(slot));
        MEMORY.write(page, offset, rows.array(), rows.rowOffset(from), blockBytes);
        for (int row = from; row < to; row++) {
            int header = DataPage.headerInt(page, offset);
            int rowBytes = RowFormat.isShortPut(header) ? RowFormat.shortPutBytes(header) : admit(heap, pageId, offset);
            if (rowBytes != sizeOf(row) - SLOT_BYTES) {
                Arrays.fill(links, from, row, Link.NONE);
                RowHeap.checkUnchanged(false);
            }
            DataPage.setSlot(page, --slot, offset);
            links[row] = Link.of(pageId, slot);
            offset += rowBytes;
        }
        DataPage.addBlock(page, to - from, blockBytes);
        heap.countBytes(blockBytes);
        if (slot == 0) {
            heap.reader().expectRecordsOf(blockBytes / (to - from));
        }
    }

    /** Notes the deadline of a row that has a longer header than most, and returns its length. */
    private static int admit(RowHeap heap, int pageId, int offset) {
        long page = heap.pool.address(pageId);
        heap.noteDeadline(pageId, DataPage.deadline(page, offset, heap.pageBytes));
        return DataPage.recordBytes(page, offset, heap.pageBytes);
    }
}
