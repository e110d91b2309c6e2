package dev.shardleaf.core.internal.row;

/** Where a row is: a page id and a slot in that page, in 48 bits. A link stays the same for as long as its row lives. */
public final class Link {
    /** The link of no row. */
    public static final long NONE = 0;

    public static final long MAX = (1L << 48) - 1;

    private Link() {}

    public static long of(int pageId, int slot) {
        return (long) pageId << Short.SIZE | slot;
    }

    public static int pageId(long link) {
        return (int) (link >>> Short.SIZE);
    }

    public static int slot(long link) {
        return (int) link & 0xFFFF;
    }
}
