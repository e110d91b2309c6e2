package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.page.Extent;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Inserts batches of rows into a heap. From {@link #begin} to {@link #end} it holds the page that it is filling, and the extent that its
 * next pages come from. No other writer adds a row to either. The rows in between are a <i>group</i>, which may arrive in
 * several calls; if they are related, they go on as few pages as they can.
 *
 * <p>Reusable, for one thread at a time. It holds no latch between calls.
 */
public final class RowWriter {
    /** From this many pages on, a group loses little by starting in a page that others have left part-filled. */
    private static final int LONG_GROUP_PAGES = 8;

    private final Extent extent = new Extent();
    private @Nullable RowHeap current;
    private boolean related;
    private int pageId;
    private boolean hasStarted;
    private boolean fitsPage;
    private boolean hasUsedHole;

    /** Starts a group. Unrelated rows fill the smallest holes that they fit. */
    public void begin(RowHeap heap, boolean relatedRows) {
        current = heap;
        related = relatedRows;
        hasStarted = false;
        hasUsedHole = false;
    }

    /** Gives back the page and what is left of the extent. It never throws, and ending again does nothing. */
    public void end() {
        RowHeap heap = current;
        if (heap != null) {
            current = null;
            if (pageId != NO_PAGE) {
                Latch.lock(heap.pool.address(pageId));
                leavePage(heap);
            }
            extent.giveBack(heap.pool);
        }
    }

    /** Returns the most pages that this writer has ever held ahead of need. */
    public int peakReservedPages() {
        return extent.peakPages();
    }

    /** Stores a range of rows as one whole group, as {@link #insertDataRows} does. */
    public void insertGroup(RowHeap heap, boolean relatedRows, RowList rows, int from, int to, long[] links) {
        begin(heap, relatedRows);
        try {
            insertDataRows(rows, from, to, links, 0);
        } finally {
            end();
        }
    }

    /**
     * Stores a range of rows, and puts their links at the same positions of {@code links}; a removal gets {@link
     * Link#NONE}. On failure, no row of the range is left and those links are all {@code NONE}.
     *
     * @param laterRows about how many more rows like these the group will have
     */
    public void insertDataRows(RowList rows, int from, int to, long[] links, long laterRows) {
        RowHeap heap = Objects.requireNonNull(current);
        Arrays.fill(links, from, to, Link.NONE);
        try {
            long bytes = writeFragments(heap, rows, from, to, links);
            if (bytes > 0) {
                placeRecords(heap, rows, from, to, links, bytes + bytes * laterRows / (to - from));
            }
        } catch (Throwable e) {
            rollBack(heap, links, from, to);
            throw e;
        }
    }

    /** Writes the whole pages of long rows, and returns the bytes that are left to place in data pages. */
    private static long writeFragments(RowHeap heap, RowList rows, int from, int to, long[] links) {
        long bytes = 0;
        for (int row = from; row < to; row++) {
            if (!rows.isRemoval(row)) {
                bytes += recordBytes(heap, rows, row) + DataPage.SLOT_BYTES;
                links[row] = -heap.writeFragments(rows, row); // Negative until the chain has a head.
            }
        }
        return bytes;
    }

    /** Refuses the negative length of a batch that is being changed. The sum could then be 0, and fragments would get no head. */
    private static int recordBytes(RowHeap heap, RowList rows, int row) {
        int rowBytes = rows.rowBytes(row);
        RowHeap.checkUnchanged(rowBytes > 0);
        return heap.recordBytes(rowBytes);
    }

    /**
     * Fills each page under one latch. It is one method of over 325 bytes of code on purpose: HotSpot inlines anything smaller, and
     * would compile it again into each caller, which in a fresh JVM takes seconds.
     */
    private void placeRecords(RowHeap heap, RowList rows, int from, int to, long[] links, long groupBytes) {
        Placement placement = heap.placement;
        long bytesLeft = groupBytes;
        if (pageId != NO_PAGE) {
            Latch.lock(heap.pool.address(pageId));
        }
        try {
            for (int row = from; row < to; ) {
                if (rows.isRemoval(row)) {
                    // With a link, it was a put when its fragments were written.
                    RowHeap.checkUnchanged(links[row++] == Link.NONE);
                    continue;
                }
                int recordBytes = recordBytes(heap, rows, row);
                if (pageId == NO_PAGE || !DataPage.hasRoom(heap.pool.address(pageId), recordBytes)) {
                    leavePage(heap);
                    long restBytes = Math.max(recordBytes, bytesLeft - DataPage.SLOT_BYTES);
                    long restPages = placement.pagesFor(restBytes);
                    fitsPage = hasStarted ? fitsPage : restPages == 1;
                    int used = related
                            ? takeForRelated(placement, recordBytes, restBytes, restPages)
                            : placement.takeFullest(recordBytes, 1);
                    hasStarted = true;
                    pageId = used != NO_PAGE ? used : placement.takeFresh(recordBytes, extent, restPages);
                }
                links[row] = heap.place(pageId, rows, row, (int) -links[row]);
                long page = heap.pool.address(pageId);
                int freeBytes = DataPage.freeBytes(page);
                row = ShortRows.add(heap, pageId, rows, row + 1, to, links); // Those after it that fit the same page.
                bytesLeft -= recordBytes + DataPage.SLOT_BYTES + freeBytes - DataPage.freeBytes(page);
            }
        } finally {
            if (pageId != NO_PAGE) {
                Latch.unlock(heap.pool.address(pageId));
            }
        }
    }

    /**
     * The rest of a group goes whole into the fullest page that can take it, or else into a fresh one. That leaves holes,
     * so once they are too many, the largest are filled first: but only one by a group that would fit a page.
     */
    private int takeForRelated(Placement placement, int recordBytes, long groupBytes, long groupPages) {
        int next = groupPages == 1 ? placement.takeFullest((int) groupBytes, Placement.GROUP_CANDIDATES) : NO_PAGE;
        boolean startsLongGroup = !hasStarted && groupPages >= LONG_GROUP_PAGES;
        if (next == NO_PAGE && (startsLongGroup || (!(fitsPage && hasUsedHole) && placement.isWasteful()))) {
            next = placement.takeEmptiest(recordBytes);
            hasUsedHole = true;
        }
        return next;
    }

    private void leavePage(RowHeap heap) {
        if (pageId != NO_PAGE) {
            heap.placement.giveBack(pageId);
            pageId = NO_PAGE;
        }
    }

    private static void rollBack(RowHeap heap, long[] links, int from, int to) {
        for (int row = from; row < to; row++) {
            if (links[row] > 0) {
                heap.removeIfPresent(links[row]); // Another thread may have freed it, by a wrong link.
            } else {
                heap.fragments.freeChain((int) -links[row]);
            }
            links[row] = Link.NONE;
        }
    }
}
