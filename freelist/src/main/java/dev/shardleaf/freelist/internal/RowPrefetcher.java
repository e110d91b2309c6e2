package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;

/** Fetches the rows of many links into the cache together: first their slots, then the rows. One thread at a time. */
public final class RowPrefetcher {
    /** The most links between two fetches. More would push each other out, as page headers share cache sets. */
    public static final int MAX_LINKS = 64;

    private static final int FEW_LINKS = 32;

    private final Prefetcher lines = new Prefetcher();
    private final Prefetcher likelyRows = new Prefetcher();
    private long[] pages = {};
    private int[] slots = {};

    /** Fetches the rows of up to {@link #MAX_LINKS} links from a validated leaf, skipping those that are not positive. */
    public void fetch(PagePool pool, long[] links, int from, int to) {
        if (pages.length == 0) {
            slots = new int[MAX_LINKS];
            pages = new long[MAX_LINKS];
        }
        int count = fetchSlots(pool, links, from, to);
        if (count > 0) {
            fetchRecords(count, pool.pageSize());
        }
    }

    /** The same for the rows of one heap. A few are asked for where they are likely to be, so that they come with their slots. */
    void fetch(RowReader rows, long[] links, int from, int to) {
        if (to - from > FEW_LINKS) {
            fetch(rows.pool(), links, from, to);
            return;
        }
        int linesEach = linesFor(rows.usualRecordBytes());
        int lastStart = lastStart(rows.pool().pageSize(), linesEach);
        for (int i = from; i < to; i++) {
            long page = rows.pool().address(Link.pageId(links[i]));
            lines.add(page, 0);
            lines.add(page, DataPage.slotOffset(Link.slot(links[i])));
            likelyRows.add(page, Math.min(rows.likelyOffset(Link.slot(links[i])), lastStart));
        }
        lines.fetch();
        likelyRows.fetch(linesEach);
    }

    private static int linesFor(int recordBytes) {
        return recordBytes <= 2 * Prefetcher.LINE_BYTES ? 3 : recordBytes <= 4 * Prefetcher.LINE_BYTES ? 5 : 7;
    }

    private static int lastStart(int pageBytes, int linesEach) {
        return pageBytes - 1 - (linesEach - 1) * Prefetcher.LINE_BYTES;
    }

    private int fetchSlots(PagePool pool, long[] links, int from, int to) {
        int count = 0;
        long lastPage = 0;
        for (int i = from; i < to; i++) {
            if (links[i] > 0) {
                long page = pool.address(Link.pageId(links[i]));
                pages[count] = page;
                slots[count] = Link.slot(links[i]);
                if (page != lastPage) {
                    lines.add(page, 0);
                    lines.add(page, DataPage.slotOffset(slots[count]));
                    lastPage = page;
                }
                count++;
            }
        }
        lines.fetch();
        return count;
    }

    /** Takes all rows to be about as long as the first. The processor streams the end of a long one by itself. */
    private void fetchRecords(int count, int pageBytes) {
        int firstBytes = DataPage.recordBytes(pages[0], DataPage.record(pages[0], slots[0], pageBytes), pageBytes);
        int linesEach = linesFor(firstBytes);
        int lastStart = lastStart(pageBytes, linesEach);
        for (int i = 0; i < count; i++) {
            lines.add(pages[i], Math.min(DataPage.offset(DataPage.record(pages[i], slots[i], pageBytes)), lastStart));
        }
        lines.fetch(linesEach);
    }
}
