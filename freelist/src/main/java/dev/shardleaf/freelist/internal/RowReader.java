package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;

/**
 * Copies rows out of their pages, optimistically. Any link is safe to pass, and a row is never torn. But a slot is
 * reused, so a link that has gone stale may give another row: the caller checks that its index entry still stands.
 */
public final class RowReader {

    /** Stands for a deadline that could not be read because its page changed. A row whose deadline is this very number is read under the latch. */
    static final long TORN_DEADLINE = Long.MIN_VALUE;

    private static final int WHOLE_ROW = Integer.MAX_VALUE;

    /** About as many misses as a core keeps in flight. */
    private static final int MAX_TOUCHED_LINES = 18;

    private enum Attempt {
        COPIED,
        NO_SUCH_ROW,
        TORN
    }

    private final PageOwner owner;
    private final PagePool pool;
    private final int pageBytes;
    private final Fragments fragments;

    /** The mean length of the records in a recent page, in sixteenths of a byte. Any value is safe, so threads may race on it. */
    private int usualSixteenths;

    private volatile boolean hasDeadlines;

    RowReader(PageOwner owner, Fragments fragments) {
        this.owner = owner;
        this.pool = owner.pool();
        this.pageBytes = pool.pageSize();
        this.fragments = fragments;
    }

    public PagePool pool() {
        return pool;
    }

    /** Appends the row to {@code out}, or returns false if there is none at this link. */
    public boolean read(long link, RowBuffer out) {
        return read(link, out, WHOLE_ROW);
    }

    /** Returns about how long a record is, which is at least 1. */
    public int usualRecordBytes() {
        return Math.max(1, usualSixteenths >> 4);
    }

    /** Appends the row's key as a removal, or returns false if there is no row. The key must be one that an index takes. */
    public boolean readKey(long link, RowBuffer out) {
        return read(link, out, RowFormat.MAX_HEADER_BYTES + Index.maxKeyBytes(pageBytes));
    }

    /** Returns whether the heap has ever been given a row with a deadline. That is so before the row can be found. */
    public boolean hasDeadlines() {
        return hasDeadlines;
    }

    /** Returns the deadline of the row at this link, or {@link RowFormat#NEVER} if it has none or there is no row. */
    public long deadline(long link) {
        if (!hasDeadlines || !mayExist(link)) {
            return RowFormat.NEVER;
        }
        long page = pool.address(Link.pageId(link));
        for (int i = 0; i < Latch.OPTIMISTIC_ATTEMPTS; i++) {
            long version = Latch.awaitVersion(page);
            long deadline = deadlineOf(page, version, recordOf(page, link));
            if (deadline != TORN_DEADLINE && Latch.validate(page, version)) {
                return deadline;
            }
        }
        long version = Latch.lock(page);
        try {
            return deadlineOf(page, version, recordOf(page, link));
        } finally {
            Latch.unlockUnchanged(page);
        }
    }

    /** Returns whether there is a row at this link, with this key. */
    public boolean hasKey(long link, byte[] key, int offset, int length) {
        if (!mayExist(link)) {
            return false;
        }
        long page = pool.address(Link.pageId(link));
        touch(link);
        long version = Latch.awaitVersion(page);
        int record = recordOf(page, link);
        if (record != DataPage.VACANT && !DataPage.isHead(record)) {
            DataPage.touchRecord(page, record, pageBytes); // Whoever asks is about to read or write the value.
            boolean same = DataPage.hasKey(page, record, pageBytes, key, offset, length);
            if (Latch.validate(page, version)) {
                return same;
            }
        }
        RowBuffer stored = new RowBuffer();
        return readKey(link, stored) && stored.compareKey(0, key, offset, length) == 0;
    }

    private boolean read(long link, RowBuffer out, int maxBytes) {
        if (!mayExist(link)) {
            return false;
        }
        long page = pool.address(Link.pageId(link));
        for (int i = 0; i < Latch.OPTIMISTIC_ATTEMPTS; i++) {
            long version = Latch.awaitVersion(page, owner, PageHeader.DATA);
            Attempt attempt = version == Latch.FOREIGN ? Attempt.NO_SUCH_ROW : copy(page, version, link, out, maxBytes);
            if (attempt != Attempt.TORN) {
                return attempt == Attempt.COPIED;
            }
        }
        long version = Latch.lock(page, owner, PageHeader.DATA);
        if (version == Latch.FOREIGN) {
            return false;
        }
        try {
            return copy(page, version, link, out, maxBytes) == Attempt.COPIED;
        } finally {
            Latch.unlockUnchanged(page);
        }
    }

    /**
     * Starts to load the row of a validated link, from where it would be among rows of one length. Its cache misses then
     * overlap that of its slot.
     */
    public void touch(long link) {
        long page = pool.address(Link.pageId(link));
        Object base = MEMORY.baseOf(page);
        int slot = Link.slot(link);
        int offset = likelyOffset(slot);
        Prefetcher.touch(base, page, 0);
        Prefetcher.touch(base, page, Math.min(DataPage.slotOffset(slot), pageBytes - 1));
        Prefetcher.touch(base, page, DataPage.lineOf(offset, 0, pageBytes));
        Prefetcher.touch(base, page, DataPage.lineOf(offset, 1, pageBytes));
        Prefetcher.touch(base, page, DataPage.lineOf(offset, 2, pageBytes));
        for (int line = 3;
                line < MAX_TOUCHED_LINES && (line - 1) * Prefetcher.LINE_BYTES < usualRecordBytes();
                line++) {
            Prefetcher.touch(base, page, DataPage.lineOf(offset, line, pageBytes));
        }
    }

    /** Returns where a slot's record would be among rows of one length. */
    int likelyOffset(int slot) {
        return (int) Math.max(0, pageBytes - (((slot + 1L) * usualSixteenths) >> 4));
    }

    /** Returns whether the row seems to take more than a page. It is only a hint, because it is not validated. */
    public boolean isFragmented(long link) {
        return DataPage.isHead(DataPage.record(pool.address(Link.pageId(link)), Link.slot(link), pageBytes));
    }

    /** Learns the usual length of a record from a locked page that has just got some, if it is the first or is now full. */
    void learnFrom(long page, int lastRecordBytes) {
        if (usualSixteenths == 0 || DataPage.room(page) < lastRecordBytes) {
            int records = DataPage.recordCount(page);
            expectRecords(DataPage.usedBytes(page, pageBytes) - records * DataPage.SLOT_BYTES, records);
        }
    }

    void expectRecords(int totalBytes, int records) {
        usualSixteenths = (totalBytes << 4) / records;
    }

    void expectDeadlines() {
        if (!hasDeadlines) {
            hasDeadlines = true;
        }
    }

    /** The answer is garbage unless the page still has {@code version}. */
    long deadlineOf(long page, long version, int record) {
        if (DataPage.isHead(record)) {
            return Latch.validate(page, version)
                    ? fragments.deadline(page, version, DataPage.offset(record))
                    : TORN_DEADLINE;
        }
        return record == DataPage.VACANT ? RowFormat.NEVER : DataPage.deadline(page, record, pageBytes);
    }

    boolean mayExist(long link) {
        return link <= Link.MAX && link > 0 && pool.exists(Link.pageId(link));
    }

    /** Returns whether a link of unknown origin leads to a place within some page, and so is safe to prefetch. */
    boolean isInBounds(long link) {
        return mayExist(link) && DataPage.slotOffset(Link.slot(link)) < pageBytes;
    }

    int recordOf(long page, long link) {
        return owner.holds(page, PageHeader.DATA) ? DataPage.record(page, Link.slot(link), pageBytes) : DataPage.VACANT;
    }

    private Attempt copy(long page, long version, long link, RowBuffer out, int maxBytes) {
        int record = recordOf(page, link);
        DataPage.touchRecord(page, record, pageBytes);
        int recordBytes = record == DataPage.VACANT ? 0 : DataPage.recordBytes(page, record, pageBytes);
        if (!Latch.validate(page, version)) {
            return Attempt.TORN;
        }
        if (recordBytes <= 0) {
            return Attempt.NO_SUCH_ROW;
        }
        int copiedBytes = Math.min(recordBytes, maxBytes);
        if (DataPage.isHead(record)) {
            copiedBytes = fragments.copy(page, version, DataPage.offset(record), out, maxBytes);
        } else {
            int at = out.reserve(copiedBytes);
            MEMORY.read(page, DataPage.offset(record), out.array(), at, copiedBytes);
        }
        if (copiedBytes < 0 || !Latch.validate(page, version)) {
            return Attempt.TORN;
        }
        if (maxBytes == WHOLE_ROW) {
            out.commitRow(copiedBytes);
        } else {
            out.commitKeyOnly();
        }
        return Attempt.COPIED;
    }
}
