package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.Memory.MEMORY;
import static dev.shardleaf.core.internal.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.Bytes;
import dev.shardleaf.core.internal.Damage;
import dev.shardleaf.core.internal.Latch;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowFormat;
import dev.shardleaf.core.internal.RowList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;

/** The rows of one owner: inserts, updates and removes them. {@link RowReader} reads them. Thread-safe. */
public final class RowHeap {
    /** What {@link #verify} counted. */
    public record Census(long rows, long pages) {}

    private final PageOwner owner;
    private final PagePool pool;
    private final int pageBytes;
    private final int maxRecordBytes;
    private final Placement placement;
    private final Fragments fragments;
    private final RowReader reader;

    public RowHeap(PageOwner owner) {
        this.owner = owner;
        this.pool = owner.pool();
        this.pageBytes = pool.pageSize();
        this.maxRecordBytes = DataPage.maxRecordBytes(pageBytes);
        this.placement = new Placement(owner);
        this.fragments = new Fragments(owner);
        this.reader = new RowReader(owner, fragments);
    }

    public RowReader reader() {
        return reader;
    }

    /** Stores one row, and returns its link. On failure, nothing is left. */
    public long insertDataRow(RowList rows, int row) {
        int firstFragment = writeFragments(rows, row);
        try {
            int pageId = placement.takeForOne(recordBytes(rows.rowBytes(row)));
            try {
                long link = place(pageId, rows, row, firstFragment);
                checkUnchanged(link != Link.NONE);
                return link;
            } finally {
                placement.giveBack(pageId);
            }
        } catch (Throwable e) {
            fragments.freeChain(firstFragment);
            throw e;
        }
    }

    /**
     * Stores a range of rows, and puts their links at the same positions of {@code links}; a removal gets {@link
     * Link#NONE}. On failure, no row is left and those links are all {@code NONE}.
     */
    public void insertDataRows(RowList rows, int from, int to, long[] links) {
        Arrays.fill(links, from, to, Link.NONE);
        try {
            for (int row = from; row < to; row++) {
                links[row] = -writeFragments(rows, row); // Negative until the chain has a head.
            }
            for (int row = from; row < to; ) {
                row = rows.isRemoval(row) ? row + 1 : fillPage(rows, row, to, links);
            }
        } catch (Throwable e) {
            rollBack(links, from, to);
            throw e;
        }
    }

    /** Overwrites a row if the new one's key and value have the same lengths and it lies within one page. */
    public boolean update(long link, RowList rows, int row) {
        int rowOffset = rows.rowOffset(row);
        int rowBytes = rows.rowBytes(row);
        int first = Bytes.getIntLittleEndian(rows.array(), rowOffset);
        long page = lockPageOf(link);
        try {
            int record = DataPage.record(page, Link.slot(link), pageBytes);
            DataPage.touchRecord(page, record, pageBytes);
            int offset = DataPage.offset(record);
            if (DataPage.isHead(record)
                    || DataPage.headerInt(page, offset) != first
                    || DataPage.recordBytes(page, record, pageBytes) != rowBytes) {
                return false;
            }
            int header = RowFormat.headerBytes(first);
            MEMORY.write(page, offset + header, rows.array(), rowOffset + header, rowBytes - header);
            return true;
        } finally {
            Latch.unlock(page);
        }
    }

    /** Frees a row. It needs no page, so it works when memory is full. */
    public void remove(long link) {
        long page = lockPageOf(link);
        int record = DataPage.record(page, Link.slot(link), pageBytes);
        int firstFragment = DataPage.isHead(record) ? Fragments.firstFragment(page, DataPage.offset(record)) : NO_PAGE;
        DataPage.remove(page, Link.slot(link), pageBytes);
        placement.afterRemoval(Link.pageId(link));
        fragments.freeChain(firstFragment);
    }

    /** Checks every page, and counts rows and pages. Writers must be stopped. */
    public Census verify() {
        long[] rows = {0};
        long[] pages = {0};
        placement.verify(pageId -> {
            boolean isData = pool.exists(pageId) && owner.holds(pool.address(pageId), PageHeader.DATA);
            Damage.check(isData, "a bucket holds a page that is no data page", pageId);
            long page = pool.address(pageId);
            DataPage.verify(page, pageId, pageBytes);
            rows[0] += DataPage.recordCount(page);
            pages[0] += 1 + verifyFragments(page);
        });
        return new Census(rows[0], pages[0]);
    }

    private long verifyFragments(long page) {
        long pages = 0;
        for (int slot = 0; slot < DataPage.slotCount(page); slot++) {
            int record = DataPage.record(page, slot, pageBytes);
            pages += DataPage.isHead(record) ? fragments.verify(page, DataPage.offset(record)) : 0;
        }
        return pages;
    }

    private int recordBytes(int rowBytes) {
        return rowBytes <= maxRecordBytes ? rowBytes : fragments.headBytes(rowBytes);
    }

    private int writeFragments(RowList rows, int row) {
        int rowBytes = rows.rowBytes(row);
        return rowBytes <= maxRecordBytes || rows.isRemoval(row)
                ? NO_PAGE
                : fragments.writeChain(rows.array(), rows.rowOffset(row), rowBytes);
    }

    /** Packs rows into one page under one latch, and returns the first row that did not fit. */
    private int fillPage(RowList rows, int from, int to, long[] links) {
        int pageId = placement.take(recordBytes(rows.rowBytes(from)));
        try {
            for (int row = from; row < to; row++) {
                if (!rows.isRemoval(row)) {
                    long link = place(pageId, rows, row, (int) -links[row]);
                    if (link == Link.NONE) {
                        return row;
                    }
                    links[row] = link;
                }
            }
            return to;
        } finally {
            placement.giveBack(pageId);
        }
    }

    /** Returns the row's link, or {@link Link#NONE} if the page has no room for it. */
    private long place(int pageId, RowList rows, int row, int firstFragment) {
        long page = pool.address(pageId);
        int rowBytes = rows.rowBytes(row);
        int recordBytes = recordBytes(rowBytes);
        if (recordBytes > DataPage.room(page)) {
            return Link.NONE;
        }
        boolean head = rowBytes > maxRecordBytes;
        // Pages trust the lengths in their rows, so a batch that another thread is changing must not get in.
        checkUnchanged(rowBytes > 0 && head == (firstFragment != NO_PAGE));
        int offset = DataPage.prepare(page, recordBytes, pageBytes);
        if (head) {
            checkUnchanged(fragments.rowBytesOf(firstFragment) == rowBytes);
            fragments.writeHead(page, offset, rows.array(), rows.rowOffset(row), rowBytes, firstFragment);
        } else {
            MEMORY.write(page, offset, rows.array(), rows.rowOffset(row), rowBytes);
            checkUnchanged(DataPage.recordBytes(page, offset, pageBytes) == rowBytes);
        }
        return Link.of(pageId, DataPage.add(page, offset, head));
    }

    private static void checkUnchanged(boolean unchanged) {
        if (!unchanged) {
            throw new ConcurrentModificationException(
                    "The batch changed while it was being written. Use each batch from one thread at a time.");
        }
    }

    private void rollBack(long[] links, int from, int to) {
        for (int row = from; row < to; row++) {
            if (links[row] > 0) {
                remove(links[row]);
            } else {
                fragments.freeChain((int) -links[row]);
            }
            links[row] = Link.NONE;
        }
    }

    private long lockPageOf(long link) {
        if (reader.mayExist(link)) {
            long page = pool.address(Link.pageId(link));
            Latch.lock(page);
            if (reader.recordOf(page, link) != DataPage.VACANT) {
                return page;
            }
            Latch.unlockUnchanged(page);
        }
        throw new IllegalArgumentException(
                "No row of this free list has the link %#x. Use a link from an insert, and only until its row is removed."
                        .formatted(link));
    }
}
