package dev.shardleaf.freelist.internal;

/**
 * Shares rows out among some fresh pages before any is taken, so that they can be taken, filled and filed together. A <i>piece</i> is
 * a range of rows for one page. Reusable, for one thread at a time.
 */
final class PagePlan {
    /** Loops of this length are hot often enough for the JIT to compile them once, and not again while they run. */
    static final int MAX_PAGES = 32;

    private static final int MAX_PIECES = 2 * MAX_PAGES;
    private static final int NONE = -1;

    private final int[] rooms = new int[MAX_PAGES];
    private final int[] pageOfPiece = new int[MAX_PIECES];
    private final int[] ends = new int[MAX_PIECES];
    private int pages;
    private int pieces;

    /**
     * Plans the first rows of a range, on at most so many pages.
     *
     * @param fillsHoles whether a row that does not fit its page goes to the fullest of the earlier ones that it fits
     */
    void plan(PageFiller rows, int from, int to, int maxPages, int freshRoom, boolean fillsHoles) {
        pages = 0;
        pieces = 0;
        for (int row = from; row < to && pieces < MAX_PIECES; pieces++) {
            int size = rows.sizeOf(row, row + 1);
            int page = fillsHoles ? fullestWith(size) : NONE;
            if (page == NONE && pages == maxPages) {
                return;
            } else if (page == NONE) {
                page = pages++;
                rooms[page] = Math.max(freshRoom, size); // An empty page takes any record.
            }
            int end = rows.endOfFit(row, to, rooms[page]);
            rooms[page] -= rows.sizeOf(row, end);
            row = end;
            pageOfPiece[pieces] = page;
            ends[pieces] = row;
        }
    }

    int pages() {
        return pages;
    }

    int pieces() {
        return pieces;
    }

    int pageOf(int piece) {
        return pageOfPiece[piece];
    }

    int endOf(int piece) {
        return ends[piece];
    }

    private int fullestWith(int room) {
        int fullest = NONE;
        int leastRoom = Integer.MAX_VALUE;
        for (int page = 0; page < pages; page++) {
            if (rooms[page] >= room && rooms[page] < leastRoom) {
                fullest = page;
                leastRoom = rooms[page];
            }
        }
        return fullest;
    }
}
