package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.PageHeader;

/**
 * The header of a page of entries. {@link Slots} lays out the rest.
 *
 * <pre>
 * 0        32           40         48     52      56
 * | header | first rank | end rank | next | count | ... slots
 * </pre>
 *
 * A <i>primary</i> page says which ranks it covers. If their entries do not fit, it leads a chain of overflow pages,
 * which cover no rank and which its latch guards too.
 */
final class BucketPage {
    private static final int FIRST_RANK = (PageHeader.BYTES + Long.BYTES - 1) & -Long.BYTES;
    private static final int END_RANK = FIRST_RANK + Long.BYTES;
    private static final int NEXT = END_RANK + Long.BYTES;
    private static final int COUNT = NEXT + Integer.BYTES;

    static final int HEADER_BYTES = COUNT + Integer.BYTES;

    private BucketPage() {}

    static boolean covers(long page, long rank) {
        return firstRank(page) <= rank && rank < endRank(page);
    }

    static long firstRank(long page) {
        return MEMORY.getLong(page, FIRST_RANK);
    }

    static long endRank(long page) {
        return MEMORY.getLong(page, END_RANK);
    }

    static void cover(long page, long firstRank, long endRank) {
        MEMORY.putLong(page, FIRST_RANK, firstRank);
        MEMORY.putLong(page, END_RANK, endRank);
    }

    static int next(long page) {
        return MEMORY.getInt(page, NEXT);
    }

    static void setNext(long page, int pageId) {
        MEMORY.putInt(page, NEXT, pageId);
    }

    static int count(long page) {
        return MEMORY.getInt(page, COUNT);
    }

    static void setCount(long page, int entries) {
        MEMORY.putInt(page, COUNT, entries);
    }
}
