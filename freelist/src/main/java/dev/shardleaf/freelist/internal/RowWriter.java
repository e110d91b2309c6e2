package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;
import static dev.shardleaf.freelist.internal.DataPage.SLOT_BYTES;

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
    private final PageFiller filler = new PageFiller();
    private final PagePlan plan = new PagePlan();
    private @Nullable RowHeap current;
    private boolean related;
    private int pageId;
    private boolean hasStarted;
    private boolean fitsPage;
    private boolean hasUsedHole;

    /** About what the rest of the group takes of data pages. */
    private long bytesLeft;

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

    /** Returns the bytes of the arrays that grow with a batch. */
    public long heapBytes() {
        return filler.heapBytes();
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
     * @return how many rows were stored
     */
    public int insertDataRows(RowList rows, int from, int to, long[] links, long laterRows) {
        RowHeap heap = Objects.requireNonNull(current);
        Arrays.fill(links, from, to, Link.NONE);
        try {
            long bytes = filler.measure(heap, rows, from, to, links);
            if (bytes > 0) {
                bytesLeft = bytes + bytes * laterRows / (to - from);
                placeRecords(heap, rows, from, to, links);
            }
            return filler.puts();
        } catch (Throwable e) {
            rollBack(heap, links, from, to);
            throw e;
        }
    }

    /** Fills the page that it has, then those that have room, and then fresh ones. It is too long to inline, on purpose. */
    private void placeRecords(RowHeap heap, RowList rows, int from, int to, long[] links) {
        Placement placement = heap.placement;
        if (pageId != NO_PAGE) {
            Latch.lock(heap.pool.address(pageId));
        }
        try {
            for (int row = from; row < to; ) {
                int recordBytes = filler.sizeOf(row, row + 1) - SLOT_BYTES;
                if (recordBytes < 0) { // A removal.
                    row++;
                } else if (pageId != NO_PAGE && DataPage.hasRoom(heap.pool.address(pageId), recordBytes)) {
                    int room = Math.max(recordBytes, DataPage.room(heap.pool.address(pageId))) + SLOT_BYTES;
                    int end = filler.endOfFit(row, to, room);
                    filler.fill(heap, pageId, rows, row, end, links);
                    bytesLeft -= filler.sizeOf(row, end);
                    row = end;
                } else {
                    leavePage(heap);
                    long restBytes = Math.max(recordBytes, bytesLeft - SLOT_BYTES);
                    long restPages = placement.pagesFor(restBytes);
                    fitsPage = hasStarted ? fitsPage : restPages == 1;
                    pageId = related
                            ? takeForRelated(placement, recordBytes, restBytes, restPages)
                            : placement.takeFullest(recordBytes, 1);
                    hasStarted = true;
                    if (pageId == NO_PAGE && extent.reserve(heap.owner, restPages) > 0) {
                        row = fillFreshPages(heap, rows, row, to, links, restPages);
                    } else if (pageId == NO_PAGE) {
                        pageId = placement.takeFresh(recordBytes);
                    }
                }
            }
        } finally {
            if (pageId != NO_PAGE) {
                Latch.unlock(heap.pool.address(pageId));
            }
        }
    }

    /**
     * Fills some of the extent's pages, keeps the last that it wrote, and returns the first row left. The group's last page is left out,
     * since its rows may fit a used one. While the heap has many holes it fills only one, so that they get their chance after each.
     */
    private int fillFreshPages(RowHeap heap, RowList rows, int from, int to, long[] links, long groupPages) {
        Placement placement = heap.placement;
        int wantedPages = placement.isWasteful() ? 1 : (int) Math.max(1, Math.min(groupPages - 1, PagePlan.MAX_PAGES));
        plan.plan(
                filler, from, to, Math.min(wantedPages, extent.pages()), placement.freshRoom() + SLOT_BYTES, !related);
        int firstId = placement.takeFresh(extent, plan.pages());
        pageId = firstId + plan.pageOf(plan.pieces() - 1);
        try {
            return fillPieces(heap, firstId, rows, from, links);
        } finally {
            placement.giveBackAllBut(firstId, plan.pages(), pageId);
        }
    }

    private int fillPieces(RowHeap heap, int firstId, RowList rows, int from, long[] links) {
        int row = from;
        for (int piece = 0; piece < plan.pieces(); row = plan.endOf(piece++)) {
            filler.fill(heap, firstId + plan.pageOf(piece), rows, row, plan.endOf(piece), links);
        }
        bytesLeft -= filler.sizeOf(from, row);
        return row;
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
