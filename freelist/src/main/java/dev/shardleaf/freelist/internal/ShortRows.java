package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.freelist.internal.DataPage.SLOT_BYTES;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;

/** Fills a locked data page in blocks: rows that lie end to end in their batch go in with one copy. */
final class ShortRows {
    private ShortRows() {}

    /** Adds rows for as long as each is a short put that fits the gap. Sets their links, and returns the first row left. */
    static int add(RowHeap heap, int pageId, RowList rows, int from, int to, long[] links) {
        long page = heap.pool.address(pageId);
        if (DataPage.slotCount(page) != DataPage.recordCount(page)) {
            return from;
        }
        int row = from;
        while (row < to) {
            int gapBytes = DataPage.heapStart(page) - DataPage.slotOffset(DataPage.slotCount(page) + 1);
            int room = Math.min(DataPage.room(page), gapBytes);
            int end = endOfBlock(rows, row, to, room, links);
            if (end == row) {
                break;
            }
            heap.countBytes(addBlock(page, pageId, rows, row, end, room, links));
            row = end;
        }
        return row;
    }

    /** Returns where the short puts end that lie end to end and fit this room. The first one's slot is not counted. */
    private static int endOfBlock(RowList rows, int from, int to, int room, long[] links) {
        int start = rows.rowOffset(from);
        int offset = start;
        int row = from;
        for (; row < to && links[row] == Link.NONE && rows.rowOffset(row) == offset; row++) {
            int header = Bytes.getIntLittleEndian(rows.array(), offset);
            offset += RowFormat.shortPutBytes(header);
            if (!RowFormat.isShortPut(header) || offset - start + (row - from) * SLOT_BYTES > room) {
                break;
            }
        }
        return row;
    }

    /**
     * The first row gets the last slot, so that later slots have earlier records, as they do when rows come singly. The lengths
     * are read again from the page, and the page counts nothing before they add up, should the batch have changed.
     * Returns the length of the rows.
     */
    private static int addBlock(long page, int pageId, RowList rows, int from, int to, int room, long[] links) {
        int start = rows.rowOffset(from);
        int blockBytes = rows.rowOffset(to - 1) + rows.rowBytes(to - 1) - start;
        int slots = DataPage.slotCount(page) + to - from;
        int blockEnd = DataPage.heapStart(page);
        RowHeap.checkUnchanged(blockBytes > 0 && blockBytes <= room - (to - from - 1) * SLOT_BYTES);
        MEMORY.write(page, blockEnd - blockBytes, rows.array(), start, blockBytes);
        RowHeap.checkUnchanged(setSlots(page, slots - 1, slots - (to - from), blockEnd - blockBytes, blockEnd));
        DataPage.addBlock(page, to - from, blockBytes);
        for (int row = from; row < to; row++) {
            links[row] = Link.of(pageId, slots - 1 - (row - from));
        }
        return blockBytes;
    }

    /** Points slots, from the highest down, at the records of a block. Returns whether it has exactly those, all short puts. */
    private static boolean setSlots(long page, int highSlot, int lowSlot, int blockStart, int blockEnd) {
        int offset = blockStart;
        for (int slot = highSlot; slot >= lowSlot; slot--) {
            int header = offset <= blockEnd - RowFormat.SHORT_HEADER_BYTES ? DataPage.headerInt(page, offset) : -1;
            if (!RowFormat.isShortPut(header)) {
                return false;
            }
            DataPage.setSlot(page, slot, offset);
            offset += RowFormat.shortPutBytes(header);
        }
        return offset == blockEnd;
    }
}
