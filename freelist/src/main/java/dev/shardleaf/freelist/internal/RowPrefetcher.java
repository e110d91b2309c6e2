package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.Prefetcher;

/** Fetches the rows of many links into the cache together: first their slots, then the rows. One thread at a time. */
public final class RowPrefetcher {
    /** The most links between two fetches. More would push each other out, as page headers share cache sets. */
    public static final int MAX_LINKS = 64;

    private static final int LINES_PER_ROW = 3;

    private final Prefetcher lines = new Prefetcher();
    private long[] pages = {};
    private int[] slots = {};

    /** Fetches the rows of up to {@link #MAX_LINKS} links from a validated leaf, skipping those that are not positive. */
    public void fetch(PagePool pool, long[] links, int from, int to) {
        if (pages.length == 0) {
            slots = new int[MAX_LINKS];
            pages = new long[MAX_LINKS];
        }
        int pageBytes = pool.pageSize();
        int count = 0;
        for (int i = from; i < to; i++) {
            if (links[i] > 0) {
                pages[count] = pool.address(Link.pageId(links[i]));
                slots[count] = Link.slot(links[i]);
                lines.add(pages[count], 0);
                lines.add(pages[count], DataPage.slotOffset(slots[count]));
                count++;
            }
        }
        lines.fetch();
        for (int i = 0; i < count; i++) {
            int record = DataPage.record(pages[i], slots[i], pageBytes);
            for (int line = 0; line < LINES_PER_ROW; line++) {
                lines.add(pages[i], DataPage.lineOf(record, line, pageBytes));
            }
        }
        lines.fetch();
    }
}
