package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Tally;
import java.util.ConcurrentModificationException;

/**
 * The rows of one owner: inserts them singly, updates and removes them. {@link RowWriter} inserts them in groups, {@link
 * RowReader} reads them and {@link Evacuator} moves them. Thread-safe.
 */
public final class RowHeap {
    /** Besides its fragment pages, a long row may need a page for its head, and the first page of an index. */
    public static final int PAGES_BESIDE_CHAIN = 2;

    /** What {@link #verify} counted. */
    public record Census(long rows, long pages) {}

    final PagePool pool;
    final int pageBytes;
    final Placement placement;
    final Fragments fragments;

    final PageOwner owner;

    /** How many rows compaction has moved. Only a store, whose compaction has the partition's turn, reads it. */
    long moves;

    private final int maxRecordBytes;
    private final RowReader reader;
    private final Tally storedBytes = new Tally();

    /** Creates a heap that fills its pages with new rows up to this share, and keeps the rest for their growth. */
    public RowHeap(PageOwner owner, double fillFactor) {
        this.owner = owner;
        this.pool = owner.pool();
        this.pageBytes = pool.pageSize();
        this.maxRecordBytes = DataPage.maxRecordBytes(pageBytes);
        this.placement = new Placement(owner, fillFactor);
        this.fragments = new Fragments(owner);
        this.reader = new RowReader(owner, fragments);
    }

    /** Sets the fill factor of the pages that are taken from now on. No writer may be at work. */
    public void setFillFactor(double fillFactor) {
        placement.setFillFactor(fillFactor);
    }

    /** Returns a fill factor that came from a user, if it is valid. */
    public static double checkFillFactor(double fillFactor) {
        if (fillFactor >= 0.1 && fillFactor <= 1) {
            return fillFactor;
        }
        throw new IllegalArgumentException("The fill factor is " + fillFactor + ". Use one from 0.1 to 1.");
    }

    /** Returns the share of a data page that is not free. It is safe on any page, and then garbage. */
    public static double fillOf(long page, int pageBytes) {
        return 1 - (double) DataPage.freeBytes(page) / pageBytes;
    }

    public RowReader reader() {
        return reader;
    }

    /** Stores one row, and returns its link. On failure, nothing is left. */
    public long insertDataRow(RowList rows, int row) {
        return insertDataRow(rows, row, Link.NONE);
    }

    /** The same, for a row that is to replace the one at {@code neighbour}, if any, and so prefers a page near that. */
    public long insertDataRow(RowList rows, int row, long neighbour) {
        int firstFragment = writeFragments(rows, row, rows.rowBytes(row));
        try {
            int recordBytes = recordBytes(rows.rowBytes(row));
            int pageId = neighbour == Link.NONE
                    ? placement.takeForOne(recordBytes)
                    : placement.takeNear(Link.pageId(neighbour), recordBytes);
            try {
                return place(pageId, rows, row, firstFragment);
            } finally {
                placement.giveBack(pageId);
            }
        } catch (Throwable e) {
            fragments.freeChain(firstFragment);
            throw e;
        }
    }

    /** Starts to load the place where this thread's next single row is likely to go. */
    public void touchOpenPage() {
        int pageId = placement.peekOpenPage();
        if (pageId != NO_PAGE) {
            DataPage.touchGap(pool.address(pageId), pageBytes);
        }
    }

    /** Overwrites a row, keeping its link, if both it and the new one lie within its page. */
    public boolean update(long link, RowList rows, int row) {
        // Pages trust the headers of their rows, so this one is read once: another thread may be changing the batch.
        int rowOffset = rows.rowOffset(row);
        int first = Bytes.getIntLittleEndian(rows.array(), rowOffset);
        int second = RowFormat.isWide(first) ? Bytes.getIntLittleEndian(rows.array(), rowOffset + Integer.BYTES) : 0;
        long deadline = RowFormat.deadline(rows.array(), rowOffset, first);
        int header = RowFormat.headerBytes(first);
        int newBytes = RowFormat.rowBytes(first, second);
        long page = lockPageOf(link);
        if (page == 0) {
            throw noSuchRow(link);
        }
        int record = DataPage.record(page, Link.slot(link), pageBytes);
        DataPage.touchRecord(page, record, pageBytes);
        int oldBytes = DataPage.recordBytes(page, record, pageBytes);
        try {
            if (DataPage.isHead(record) || newBytes < header || rows.isRemoval(row)) {
                return false;
            }
            noteDeadline(Link.pageId(link), deadline);
            int offset = newBytes == oldBytes
                    ? record
                    : DataPage.resize(page, Link.slot(link), oldBytes, newBytes, pageBytes);
            if (offset < 0) {
                return false;
            }
            countBytes(newBytes - oldBytes);
            DataPage.putHeader(page, offset, first, second, deadline);
            MEMORY.write(page, offset + header, rows.array(), rowOffset + header, newBytes - header);
            return true;
        } finally {
            if (newBytes == oldBytes) {
                Latch.unlock(page);
            } else {
                placement.afterChange(Link.pageId(link));
            }
        }
    }

    /** Gives a row of more than a page, which has a deadline, another in its place. Returns false for any other row, or for no deadline. */
    public boolean updateDeadline(long link, long deadline) {
        long page = lockPageOf(link);
        if (page == 0) {
            throw noSuchRow(link);
        }
        try {
            int record = DataPage.record(page, Link.slot(link), pageBytes);
            if (!DataPage.isHead(record) || deadline == RowFormat.NEVER) {
                return false;
            }
            noteDeadline(Link.pageId(link), deadline);
            fragments.setDeadline(page, DataPage.offset(record), deadline);
            return true;
        } finally {
            Latch.unlock(page);
        }
    }

    /** Returns whether {@link #update} is sure to take a row of this length. No one else may be changing the row's page. */
    public boolean fitsInPlace(long link, int rowBytes) {
        long page = pool.address(Link.pageId(link));
        int record = DataPage.record(page, Link.slot(link), pageBytes);
        return !DataPage.isHead(record) && DataPage.recordBytes(page, record, pageBytes) == rowBytes;
    }

    /** Frees a row. It needs no page, so it works when memory is full. */
    public void remove(long link) {
        if (!removeIfPresent(link)) {
            throw noSuchRow(link);
        }
    }

    /** Throws what {@link #remove} would if there is no row at this link. */
    public void checkExists(long link) {
        long page = lockPageOf(link);
        if (page == 0) {
            throw noSuchRow(link);
        }
        Latch.unlockUnchanged(page);
    }

    /** Takes over the rows of a heap that no one is using, with their links, and all other pages of its owner. */
    public void adopt(RowHeap other) {
        if (other.reader.hasDeadlines()) {
            reader.expectDeadlines();
        }
        other.placement.fileOpenPages();
        owner.adopt(other.owner);
        countBytes(other.storedBytes.sumThenReset());
        for (int pageId; (pageId = other.placement.buckets.takeFullest(0, 1)) != NO_PAGE; ) {
            Latch.lock(pool.address(pageId));
            placement.giveBack(pageId);
        }
    }

    /** Returns how many whole pages a row of this length fills, beside its place in a data page. */
    public int chainPages(int rowBytes) {
        return rowBytes <= maxRecordBytes ? 0 : fragments.chainPages(rowBytes);
    }

    /** Returns the share of the pages that a row of this length takes, among others like it. */
    public double pagesFor(int rowBytes) {
        int rowsPerPage = Math.max(
                1, (placement.freshRoom() + DataPage.SLOT_BYTES) / (recordBytes(rowBytes) + DataPage.SLOT_BYTES));
        return rowBytes == 0 ? 0 : chainPages(rowBytes) + 1.0 / rowsPerPage;
    }

    /** Returns about how many bytes compaction could win, or 0 if it is not worth trying. */
    public long garbageBytes() {
        long roomBytes = placement.buckets.roomBytes();
        return placement.buckets.isCompacted() || roomBytes < placement.freshRoom() / 2 ? 0 : roomBytes;
    }

    /** Returns the length of all rows, with their headers. It takes no lock, and is exact while no one writes. */
    public long rowBytes() {
        return storedBytes.sum();
    }

    /** Checks every page, and counts rows and pages. Writers must be stopped. */
    public Census verify() {
        return HeapVerifier.verify(this);
    }

    int pagesInUse() {
        return owner.pagesInUse();
    }

    int recordBytes(int rowBytes) {
        return rowBytes <= maxRecordBytes ? rowBytes : fragments.headBytes(rowBytes);
    }

    int writeFragments(RowList rows, int row, int rowBytes) {
        return rowBytes <= maxRecordBytes ? NO_PAGE : fragments.writeChain(rows.array(), rows.rowOffset(row), rowBytes);
    }

    /** Adds a row to a locked page that has room for it, and returns its link. */
    long place(int pageId, RowList rows, int row, int firstFragment) {
        long page = pool.address(pageId);
        int rowBytes = rows.rowBytes(row);
        int recordBytes = recordBytes(rowBytes);
        boolean head = rowBytes > maxRecordBytes;
        // Pages trust the lengths in their rows, so a batch that another thread is changing must not get in.
        checkUnchanged(rowBytes > 0 && recordBytes <= DataPage.spareBytes(page) && head == (firstFragment != NO_PAGE));
        int offset = DataPage.prepare(page, recordBytes, pageBytes);
        if (head) {
            checkUnchanged(fragments.rowBytesOf(firstFragment) == rowBytes);
            fragments.writeHead(page, offset, rows.array(), rows.rowOffset(row), rowBytes, firstFragment);
        } else {
            MEMORY.write(page, offset, rows.array(), rows.rowOffset(row), rowBytes);
            checkUnchanged(DataPage.recordBytes(page, offset, pageBytes) == rowBytes);
        }
        // The deadline is read from the page, because another thread may have changed the batch.
        long deadline = head
                ? fragments.deadline(page, Latch.heldVersion(page), offset)
                : DataPage.deadline(page, offset, pageBytes);
        noteDeadline(pageId, deadline);
        int slot = DataPage.add(page, offset, head);
        countBytes(rowBytes);
        reader.learnFrom(page, recordBytes);
        return Link.of(pageId, slot);
    }

    /** Like {@link #remove}, but returns false if there is no row at this link. */
    public boolean removeIfPresent(long link) {
        long page = lockPageOf(link);
        if (page == 0) {
            return false;
        }
        int record = DataPage.record(page, Link.slot(link), pageBytes);
        int firstFragment = DataPage.isHead(record) ? Fragments.firstFragment(page, DataPage.offset(record)) : NO_PAGE;
        countBytes(-rowBytesOf(page, record));
        DataPage.remove(page, Link.slot(link), pageBytes);
        placement.afterChange(Link.pageId(link));
        fragments.freeChain(firstFragment);
        return true;
    }

    /** Returns the length of the row that has this record in a locked page. */
    int rowBytesOf(long page, int record) {
        return DataPage.isHead(record)
                ? fragments.rowBytesOf(Fragments.firstFragment(page, DataPage.offset(record)))
                : DataPage.recordBytes(page, record, pageBytes);
    }

    void countBytes(long addedBytes) {
        if (addedBytes != 0) {
            storedBytes.add(addedBytes);
        }
    }

    /** Prepares a locked page for a row with this deadline, or with none. */
    void noteDeadline(int pageId, long deadline) {
        if (deadline != RowFormat.NEVER && deadline < DataPage.earliestDeadline(pool.address(pageId))) {
            reader.expectDeadlines();
            synchronized (pool.deadlines()) { // Whoever recomputes the group sees both changes or neither.
                pool.deadlines().lower(pageId, deadline);
                DataPage.setEarliestDeadline(pool.address(pageId), deadline);
            }
        }
    }

    /** Returns whether a page is one of this heap's data pages. That can change until the page is locked. */
    boolean holds(long page) {
        return owner.holds(page, PageHeader.DATA);
    }

    static void checkUnchanged(boolean unchanged) {
        if (!unchanged) {
            throw new ConcurrentModificationException(
                    "The batch changed while it was being written. Use each batch from one thread at a time.");
        }
    }

    /** Returns the address of the row's page, locked, or 0 if there is no row at this link. */
    private long lockPageOf(long link) {
        if (reader.mayExist(link)) {
            long page = pool.address(Link.pageId(link));
            Latch.lock(page);
            if (reader.recordOf(page, link) != DataPage.VACANT) {
                return page;
            }
            Latch.unlockUnchanged(page);
        }
        return 0;
    }

    private static IllegalArgumentException noSuchRow(long link) {
        return new IllegalArgumentException(
                "No row of this free list has the link %#x. Use a link from an insert, and only until its row is removed."
                        .formatted(link));
    }
}
