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
    private static final int NO_BLOCK = -1;

    // Two running totals, with a place before each row and one after the last, from firstRow on.

    /** What the earlier rows take of data pages, slots included. A removal takes nothing. It may overflow: only differences count. */
    private int[] bytesBefore = {};

    /** How many of the earlier rows cannot go on the block of the row before them. */
    private int[] breaksBefore = {};

    private int firstRow;
    private int puts;

    /**
     * Measures a range of rows, and returns what they take of data pages. It writes the whole pages of long rows now, while no latch is
     * held, and negates the id of the first as such a row's link. It leaves the other links as they are, which must be {@code NONE}.
     */
    long measure(RowHeap heap, RowList rows, int from, int to, long[] links) {
        if (bytesBefore.length <= to - from) {
            bytesBefore = new int[Math.max(to - from + 1, 2 * bytesBefore.length)];
            breaksBefore = new int[bytesBefore.length];
        }
        firstRow = from;
        puts = to - from;
        byte[] bytes = rows.array();
        int maxRecordBytes = DataPage.maxRecordBytes(heap.pageBytes);
        long total = 0;
        int breaks = 0;
        for (int row = from, blockEnd = NO_BLOCK; row < to; row++) {
            int start = rows.rowOffset(row);
            int rowBytes = RowFormat.rowBytes(bytes, start);
            if (rowBytes <= maxRecordBytes
                    && rowBytes >= RowFormat.SHORT_HEADER_BYTES
                    && !RowFormat.isRemoval(bytes, start)) {
                total += rowBytes + SLOT_BYTES;
                breaks += start == blockEnd ? 0 : 1;
                blockEnd = start + rowBytes;
            } else {
                total += measureOddRow(heap, rows, row, rowBytes, links);
                breaks++;
                blockEnd = NO_BLOCK;
            }
            bytesBefore[row - from + 1] = (int) total;
            breaksBefore[row - from + 1] = breaks;
        }
        return total;
    }

    private int measureOddRow(RowHeap heap, RowList rows, int row, int rowBytes, long[] links) {
        if (rows.isRemoval(row)) {
            puts--;
            return 0;
        }
        RowHeap.checkUnchanged(rowBytes >= RowFormat.SHORT_HEADER_BYTES);
        links[row] = -heap.writeFragments(rows, row, rowBytes);
        return heap.recordBytes(rowBytes) + SLOT_BYTES;
    }

    /** Returns how many of the rows that were measured are not removals. */
    int puts() {
        return puts;
    }

    /** Returns what a range of rows takes of data pages. */
    int sizeOf(int from, int to) {
        return bytesBefore[to - firstRow] - bytesBefore[from - firstRow];
    }

    /** Returns where the rows end that fit so many bytes. */
    int endOfFit(int from, int to, int room) {
        int before = bytesBefore[from - firstRow];
        int row = from;
        while (row < to && bytesBefore[row + 1 - firstRow] - before <= room) {
            row++;
        }
        return row;
    }

    /**
     * Adds rows that fit the page, and sets their links. In a block the first row gets the last slot, so that later slots have earlier
     * records, as they do when rows come singly. It is too long to inline, on purpose.
     */
    void fill(RowHeap heap, int pageId, RowList rows, int from, int to, long[] links) {
        assert from <= to : from;
        long page = heap.pool.address(pageId);
        boolean isBlock = breaksBefore[to - firstRow] == breaksBefore[from + 1 - firstRow]
                && sizeOf(from, to) > 0
                && links[from] == Link.NONE;
        if (!isBlock || DataPage.hasHoles(page)) {
            fillSingly(heap, pageId, rows, from, to, links);
            return;
        }
        int blockBytes = sizeOf(from, to) - (to - from) * SLOT_BYTES;
        int slot = DataPage.slotCount(page) + to - from;
        int offset = DataPage.heapStart(page) - blockBytes;
        RowHeap.checkUnchanged(offset >= DataPage.slotOffset(slot));
        MEMORY.write(page, offset, rows.array(), rows.rowOffset(from), blockBytes);
        for (int row = from; row < to; row++) {
            int header = DataPage.headerInt(page, offset);
            int rowBytes = RowFormat.isShortPut(header) ? RowFormat.shortPutBytes(header) : admit(heap, pageId, offset);
            if (rowBytes != sizeOf(row, row + 1) - SLOT_BYTES) {
                Arrays.fill(links, from, row, Link.NONE);
                RowHeap.checkUnchanged(false);
            }
            DataPage.setSlot(page, --slot, offset);
            links[row] = Link.of(pageId, slot);
            offset += rowBytes;
        }
        DataPage.addBlock(page, to - from, blockBytes);
        heap.countBytes(blockBytes);
        heap.reader().learnFrom(page, blockBytes / (to - from));
    }

    private void fillSingly(RowHeap heap, int pageId, RowList rows, int from, int to, long[] links) {
        for (int row = from; row < to; row++) {
            if (sizeOf(row, row + 1) > 0) {
                links[row] = heap.place(pageId, rows, row, (int) -links[row]);
            }
        }
    }

    int heapBytes() {
        return 2 * Integer.BYTES * bytesBefore.length;
    }

    /** Notes the deadline of a row that has a longer header than most, and returns its length. */
    private static int admit(RowHeap heap, int pageId, int offset) {
        long page = heap.pool.address(pageId);
        heap.noteDeadline(pageId, DataPage.deadline(page, offset, heap.pageBytes));
        return DataPage.recordBytes(page, offset, heap.pageBytes);
    }
}
