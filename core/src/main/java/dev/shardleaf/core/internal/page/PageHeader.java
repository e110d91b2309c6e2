package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

/**
 * What every page starts with, whether in use or free.
 *
 * <pre>
 * 0         8             12      16         20     24     25
 * | version | reservation | owner | previous | next | kind |
 * </pre>
 *
 * The version and the reservation outlive each use of the page, because a stale reader or writer may come to them at
 * any time. Owner and kind change under the {@link Latch}. Previous and next chain an owner's pages, under its monitor.
 * The kind's low four bits say how the page is laid out, and the high four what statistics count it as.
 */
public final class PageHeader {
    /** The id of no page. */
    public static final int NO_PAGE = 0;

    // The kinds.
    public static final int FREE = 0;
    public static final int DATA = 1;
    public static final int FRAGMENT = 2;
    public static final int NODE = 3;
    public static final int BUCKET = 4;
    public static final int STAGE = 5;
    public static final int USES = 6;

    /** No layout, but what all the pages of a snapshot's overlay count as. */
    public static final int OLD_VERSIONS = 12;

    /** Every kind is below this. */
    public static final int KINDS = 16;

    // The offsets.
    static final int VERSION = 0;
    static final int RESERVATION = VERSION + Long.BYTES;
    private static final int OWNER = RESERVATION + Integer.BYTES;
    private static final int PREVIOUS = OWNER + Integer.BYTES;
    private static final int NEXT = PREVIOUS + Integer.BYTES;
    private static final int KIND = NEXT + Integer.BYTES;
    public static final int BYTES = KIND + 1;

    private PageHeader() {}

    /** Prepares memory that has never been a page. */
    static void initialise(long page) {
        MEMORY.putLong(page, VERSION, 0);
        MEMORY.putInt(page, RESERVATION, 0);
        stamp(page, 0, FREE, FREE);
    }

    static void stamp(long page, int ownerId, int kind, int countedKind) {
        MEMORY.putInt(page, OWNER, ownerId);
        MEMORY.putByte(page, KIND, countedKind * KINDS + kind);
    }

    static int ownerId(long page) {
        return MEMORY.getInt(page, OWNER);
    }

    public static int kind(long page) {
        return MEMORY.getUnsignedByte(page, KIND) & (KINDS - 1);
    }

    public static int countedKind(long page) {
        return MEMORY.getUnsignedByte(page, KIND) / KINDS;
    }

    /** Copies all of a page but its header. */
    public static void copyBody(long fromPage, long toPage, int pageBytes, byte[] scratch) {
        MEMORY.read(fromPage, BYTES, scratch, 0, pageBytes - BYTES);
        MEMORY.write(toPage, BYTES, scratch, 0, pageBytes - BYTES);
    }

    static int previous(long page) {
        return MEMORY.getInt(page, PREVIOUS);
    }

    static void setPrevious(long page, int pageId) {
        MEMORY.putInt(page, PREVIOUS, pageId);
    }

    static int next(long page) {
        return MEMORY.getInt(page, NEXT);
    }

    static void setNext(long page, int pageId) {
        MEMORY.putInt(page, NEXT, pageId);
    }
}
