package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A chain of pages that is filled at its end and emptied from its start. No item is split over two. One thread at a time.
 *
 * <pre>
 * 0        28     32           40
 * | header | next | used bytes | item | item | ...
 * </pre>
 */
public abstract class PageQueue {
    private static final int NEXT = PageHeader.BYTES + 3; // The padding aligns the ints.
    private static final int USED_BYTES = NEXT + Integer.BYTES;
    protected static final int CONTENT = USED_BYTES + 2 * Integer.BYTES; // The padding aligns longs.

    /** The bytes of items that a page holds. */
    public final int capacity;

    public final PageOwner owner;

    protected long lastPage;
    protected long size;

    private final PagePool pool;
    private int firstId = NO_PAGE;
    private int lastId = NO_PAGE;
    private int lastUsedBytes;

    protected PageQueue(PageOwner owner) {
        this.owner = owner;
        this.pool = owner.pool();
        this.capacity = pool.pageSize() - CONTENT;
        this.lastUsedBytes = capacity;
    }

    /** Returns the number of items. */
    public final long size() {
        return size;
    }

    /** Returns the addresses of the pages, in order. */
    public final LongStream pages() {
        return IntStream.iterate(firstId, pageId -> pageId != NO_PAGE, this::nextOf)
                .mapToLong(pool::address);
    }

    protected final int usedBytes(long page) {
        return page == lastPage ? lastUsedBytes : MEMORY.getInt(page, USED_BYTES);
    }

    /** Returns the room in the last page, after adding a page if it has less than this. */
    protected final int makeRoom(int bytes) {
        if (capacity - lastUsedBytes < bytes) {
            addPage();
        }
        return capacity - lastUsedBytes;
    }

    /** Claims bytes in the last page, which must have the room, and returns their offset in {@link #lastPage}. */
    protected final int claim(int bytes) {
        lastUsedBytes += bytes;
        return CONTENT + lastUsedBytes - bytes;
    }

    protected final long firstPage() {
        return pool.address(firstId);
    }

    protected final void freeFirstPage() {
        int pageId = firstId;
        firstId = nextOf(pageId);
        if (pageId == lastId) {
            lastUsedBytes = capacity;
        }
        owner.free(pageId);
    }

    public final void clear() {
        while (firstId != NO_PAGE) {
            freeFirstPage();
        }
        size = 0;
    }

    private int nextOf(int pageId) {
        return pageId == lastId ? NO_PAGE : MEMORY.getInt(pool.address(pageId), NEXT);
    }

    private void addPage() {
        int pageId = owner.allocateLocked(PageHeader.STAGE);
        Latch.unlock(pool.address(pageId));
        if (firstId == NO_PAGE) {
            firstId = pageId;
        } else {
            MEMORY.putInt(lastPage, NEXT, pageId);
            MEMORY.putInt(lastPage, USED_BYTES, lastUsedBytes);
        }
        lastId = pageId;
        lastPage = pool.address(pageId);
        lastUsedBytes = 0;
    }
}
