package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;

/**
 * Rows too long for a data page. The end of such a row fills a chain of whole pages, and what remains, its start, is
 * a head record that shares a data page with other rows.
 *
 * <pre>
 *            0              2                6
 * head:      | record bytes | first fragment | the start of the row
 *
 *            0        28     32          36
 * fragment:  | header | next | row bytes | more of the row
 * </pre>
 *
 * A chain changes only under its head's latch, and is freed only after its head is removed. So while the head's page validates, the chain is
 * intact, and readers need not look at the fragments' own versions.
 */
final class Fragments {
    private static final int FIRST_FRAGMENT = Short.BYTES;
    private static final int HEAD_CONTENT = FIRST_FRAGMENT + Integer.BYTES;

    private static final int NEXT = PageHeader.BYTES + 3; // The padding aligns the int.
    private static final int ROW_BYTES = NEXT + Integer.BYTES;
    private static final int CONTENT = ROW_BYTES + Integer.BYTES;

    private final PageOwner owner;
    private final PagePool pool;
    private final int fragmentBytes;

    Fragments(PageOwner owner) {
        this.owner = owner;
        this.pool = owner.pool();
        this.fragmentBytes = pool.pageSize() - CONTENT;
    }

    /** Returns the length of the head record for a row of this length. */
    int headBytes(int rowBytes) {
        return HEAD_CONTENT + bytesInHead(rowBytes);
    }

    int chainPages(int rowBytes) {
        return (rowBytes - bytesInHead(rowBytes) + fragmentBytes - 1) / fragmentBytes;
    }

    private int bytesInHead(int rowBytes) {
        int remainder = rowBytes % fragmentBytes;
        return HEAD_CONTENT + remainder <= DataPage.maxRecordBytes(pool.pageSize()) ? remainder : 0;
    }

    /** Writes all of a row that its head will not hold, and returns the first page. On failure, nothing is left. */
    int writeChain(byte[] bytes, int rowOffset, int rowBytes) {
        int firstId = NO_PAGE;
        long lastPage = 0;
        try {
            for (int done = bytesInHead(rowBytes); done < rowBytes; done += fragmentBytes) {
                int pagesToGo = (rowBytes - done - 1) / fragmentBytes + 1;
                int pageId = owner.allocateLocked(PageHeader.FRAGMENT, pagesToGo + RowHeap.PAGES_BESIDE_CHAIN);
                long page = pool.address(pageId);
                MEMORY.putInt(page, NEXT, NO_PAGE);
                MEMORY.putInt(page, ROW_BYTES, rowBytes);
                Latch.unlock(page);
                if (firstId == NO_PAGE) {
                    firstId = pageId;
                } else {
                    MEMORY.putInt(lastPage, NEXT, pageId);
                }
                lastPage = page;
                MEMORY.write(page, CONTENT, bytes, rowOffset + done, Math.min(fragmentBytes, rowBytes - done));
            }
            return firstId;
        } catch (Throwable e) {
            freeChain(firstId);
            throw e;
        }
    }

    void writeHead(long page, int offset, byte[] bytes, int rowOffset, int rowBytes, int firstId) {
        MEMORY.putShort(page, offset, headBytes(rowBytes));
        MEMORY.putInt(page, offset + FIRST_FRAGMENT, firstId);
        MEMORY.write(page, offset + HEAD_CONTENT, bytes, rowOffset, bytesInHead(rowBytes));
    }

    static int firstFragment(long page, int headOffset) {
        return MEMORY.getInt(page, headOffset + FIRST_FRAGMENT);
    }

    int rowBytesOf(int fragmentId) {
        return MEMORY.getInt(pool.address(fragmentId), ROW_BYTES);
    }

    void freeChain(int firstId) {
        for (int pageId = firstId; pageId != NO_PAGE; ) {
            int nextId = MEMORY.getInt(pool.address(pageId), NEXT);
            owner.free(pageId);
            pageId = nextId;
        }
    }

    /**
     * Copies up to {@code maxBytes} of the row with this head to reserved space of {@code out}, and returns how many.
     * Returns -1 if the head's page has changed since {@code version}.
     */
    int copy(long page, long version, int headOffset, RowBuffer out, int maxBytes) {
        int pageId = firstFragment(page, headOffset);
        int rowBytes = pool.exists(pageId) ? rowBytesOf(pageId) : 0;
        if (!Latch.validate(page, version)) {
            return -1;
        }
        int wanted = Math.min(rowBytes, maxBytes);
        int at = out.reserve(wanted);
        int done = Math.min(bytesInHead(rowBytes), wanted);
        MEMORY.read(page, headOffset + HEAD_CONTENT, out.array(), at, done);
        for (; done < wanted; done += fragmentBytes) {
            long fragment = pool.address(pageId);
            MEMORY.read(fragment, CONTENT, out.array(), at + done, Math.min(fragmentBytes, wanted - done));
            pageId = MEMORY.getInt(fragment, NEXT);
            if (!Latch.validate(page, version)) {
                return -1;
            }
        }
        return wanted;
    }

    /** Returns the deadline of the row with this head, which is garbage unless the page still has {@code version}. */
    long deadline(long page, long version, int headOffset) {
        int firstId = firstFragment(page, headOffset);
        int headContent = pool.exists(firstId) ? bytesInHead(rowBytesOf(firstId)) : 0;
        if (!Latch.validate(page, version)) {
            return RowReader.TORN_DEADLINE;
        }
        int flags = byteOfRow(page, headOffset, headContent, firstId, 0);
        if (!RowFormat.hasDeadline(flags)) {
            return RowFormat.NEVER;
        }
        long deadline = 0;
        for (int at = RowFormat.headerBytes(flags) - 1; at >= RowFormat.deadlineOffset(flags); at--) {
            deadline = deadline << Byte.SIZE | byteOfRow(page, headOffset, headContent, firstId, at);
        }
        return deadline;
    }

    /** Overwrites the deadline of a row that has one. Its head is locked. */
    void setDeadline(long page, int headOffset, long deadline) {
        int firstId = firstFragment(page, headOffset);
        int headContent = bytesInHead(rowBytesOf(firstId));
        int start = RowFormat.deadlineOffset(byteOfRow(page, headOffset, headContent, firstId, 0));
        for (int at = start; at < start + Long.BYTES; at++) {
            int value = (int) (deadline >>> (Byte.SIZE * (at - start)));
            if (at < headContent) {
                MEMORY.putByte(page, headOffset + HEAD_CONTENT + at, value);
            } else {
                MEMORY.putByte(pool.address(firstId), CONTENT + at - headContent, value);
            }
        }
    }

    /** A header may begin in the head and end in the first fragment. */
    private int byteOfRow(long page, int headOffset, int headContent, int firstId, int at) {
        return at < headContent
                ? MEMORY.getUnsignedByte(page, headOffset + HEAD_CONTENT + at)
                : MEMORY.getUnsignedByte(pool.address(firstId), CONTENT + at - headContent);
    }

    /** Copies a head's part of its row, and the first fragment's, which between them hold the key. The head is locked. */
    void readStart(long page, int headOffset, byte[] target, int at) {
        int firstId = firstFragment(page, headOffset);
        int headContent = bytesInHead(rowBytesOf(firstId));
        MEMORY.read(page, headOffset + HEAD_CONTENT, target, at, headContent);
        MEMORY.read(pool.address(firstId), CONTENT, target, at + headContent, fragmentBytes);
    }

    /** Moves the draining fragments of every row that has its head in this page, if that is one of our data pages. */
    void drainChains(int pageId, byte[] scratch) {
        long page = pool.address(pageId);
        Latch.lock(page);
        try {
            for (int slot = 0; owner.holds(page, PageHeader.DATA) && slot < DataPage.slotCount(page); slot++) {
                int record = DataPage.record(page, slot, pool.pageSize());
                if (DataPage.isHead(record)) {
                    drainChain(page, DataPage.offset(record), scratch);
                }
            }
        } finally {
            Latch.unlock(page);
        }
    }

    private void drainChain(long headPage, int headOffset, byte[] scratch) {
        long referrer = headPage;
        int reference = headOffset + FIRST_FRAGMENT;
        for (int pageId; (pageId = MEMORY.getInt(referrer, reference)) != NO_PAGE; reference = NEXT) {
            int lowId = pool.isDraining(pageId) ? owner.allocateLowLocked(PageHeader.FRAGMENT) : NO_PAGE;
            if (lowId != NO_PAGE) {
                PageHeader.copyBody(pool.address(pageId), pool.address(lowId), pool.pageSize(), scratch);
                Latch.unlock(pool.address(lowId));
                MEMORY.putInt(referrer, reference, lowId);
                owner.free(pageId);
            }
            referrer = pool.address(MEMORY.getInt(referrer, reference));
        }
    }

    /** Checks the chain of a head, and returns its number of pages. */
    int verify(long page, int headOffset) {
        int pageId = firstFragment(page, headOffset);
        Damage.check(pool.exists(pageId), "a row goes on in a page that does not exist", pageId);
        int rowBytes = rowBytesOf(pageId);
        int pages = 0;
        for (int done = bytesInHead(rowBytes); done < rowBytes; done += fragmentBytes) {
            boolean isFragment = pool.exists(pageId) && owner.holds(pool.address(pageId), PageHeader.FRAGMENT);
            Damage.check(isFragment, "a row goes on in a page that is no fragment", pageId);
            pageId = MEMORY.getInt(pool.address(pageId), NEXT);
            pages++;
        }
        Damage.check(pageId == NO_PAGE, "a row's fragments run on to page", pageId);
        return pages;
    }
}
