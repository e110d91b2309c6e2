package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;

/**
 * Copies a heap's rows in the order of their pages, which is several times as quick as in that of an index. The caller keeps writers and
 * compaction out during each call, and gives the sweep up if a row has changed between two, or it {@linkplain #canGoOnIn cannot go on}.
 */
public final class RowSweep {
    private final RowHeap heap;
    private final PageOwner owner;
    private final long movesAtStart;

    /** Between calls this is a data page, which only a removal or a move can free. */
    private int pageId;

    private int slot;

    public RowSweep(RowHeap heap) {
        this.heap = heap;
        this.owner = heap.owner;
        this.movesAtStart = heap.moves;
        moveTo(owner.newestPage());
    }

    public boolean isAtEnd() {
        return pageId == NO_PAGE;
    }

    /** Returns whether this is still the heap that is being swept, and compaction has moved none of its rows. */
    public boolean canGoOnIn(RowHeap current) {
        return current == heap && heap.moves == movesAtStart;
    }

    /** Appends rows until {@code out} has so many bytes, which the last row or page may pass. */
    public void copyNext(RowBuffer out, int maxBytes) {
        while (!isAtEnd() && out.bytes() < maxBytes) {
            long page = heap.pool.address(pageId);
            if (slot == 0 && DataPage.isOneBlock(page)) {
                copyBlock(page, out);
            } else {
                copySlots(page, out, maxBytes);
            }

            if (slot >= DataPage.slotCount(page)) {
                moveTo(owner.olderPage(pageId));
            }
        }
    }

    private void copyBlock(long page, RowBuffer out) {
        int blockBytes = heap.pageBytes - DataPage.heapStart(page);
        int start = out.reserve(blockBytes);
        MEMORY.read(page, DataPage.heapStart(page), out.array(), start, blockBytes);
        while (out.bytes() < start + blockBytes) {
            out.commitRow(RowFormat.rowBytes(out.array(), out.bytes()));
        }
        slot = DataPage.slotCount(page);
    }

    private void copySlots(long page, RowBuffer out, int maxBytes) {
        for (int line = DataPage.heapStart(page); line < heap.pageBytes; line += Prefetcher.LINE_BYTES) {
            Prefetcher.touch(page, line);
        }
        while (slot < DataPage.slotCount(page) && out.bytes() < maxBytes) {
            heap.reader().read(Link.of(pageId, slot++), out);
        }
    }

    private void moveTo(int firstId) {
        pageId = firstId;
        slot = 0;
        while (pageId != NO_PAGE && !heap.holds(heap.pool.address(pageId))) {
            pageId = owner.olderPage(pageId);
        }
    }
}
