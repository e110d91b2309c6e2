package dev.shardleaf.internal.bulk;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PageQueue;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;

/**
 * A queue of the records that a {@link TreeLoad} stages, one for each row. A record is itself encoded as a row, with the same key.
 *
 * <pre>
 * | header | key | link: 6 | tag: 6 |
 * </pre>
 *
 * The tag is the row's ordinal until duplicates are resolved, and then the link of the row that it replaces, if any.
 */
final class RecordQueue extends PageQueue {
    private static final int VALUE_BYTES = 12;
    private static final int TAG_BITS = 48;
    private static final long TAG_MASK = (1L << TAG_BITS) - 1;

    RecordQueue(PageOwner owner) {
        super(owner);
    }

    static void addRecord(RowBuffer records, RowList rows, int row, long link, long tag) {
        int keyLength = rows.keyLength(row);
        int at = records.reserveContent(keyLength + VALUE_BYTES);
        System.arraycopy(rows.array(), rows.keyOffset(row), records.array(), at, keyLength);
        // The 12 bytes are two longs that overlap.
        Bytes.putLongBigEndian(records.array(), at + keyLength, link << (Long.SIZE - TAG_BITS));
        Bytes.putLongBigEndian(records.array(), at + keyLength + VALUE_BYTES - Long.BYTES, link << TAG_BITS | tag);
        records.commitContent(keyLength, VALUE_BYTES, false);
    }

    static long linkOf(RowList records, int record) {
        return Bytes.getLongBigEndian(records.array(), records.valueOffset(record)) >>> (Long.SIZE - TAG_BITS);
    }

    static long tagOf(RowList records, int record) {
        int at = records.valueOffset(record) + VALUE_BYTES - Long.BYTES;
        return Bytes.getLongBigEndian(records.array(), at) & TAG_MASK;
    }

    /** Appends a record by way of a buffer, which must be {@linkplain #drain drained} after the last. */
    void append(RowBuffer slice, RowList records, int record) {
        slice.add(records, record);
        if (slice.bytes() >= CommitScratch.SLICE_BYTES) {
            drain(slice);
        }
    }

    /** Appends all of a buffer's records, and empties it. */
    void drain(RowBuffer records) {
        for (int from = 0, to; from < records.size(); from = to) {
            int room = makeRoom(records.rowBytes(from));
            int start = records.rowOffset(from);
            to = from + 1;
            while (to < records.size() && endOf(records, to) - start <= room) {
                to++;
            }
            int bytes = endOf(records, to - 1) - start;
            MEMORY.write(lastPage, claim(bytes), records.array(), start, bytes);
            size += to - from;
        }
        records.clear();
    }

    /** Moves the first page's records to the end of a buffer, or returns false if there are none. */
    boolean takePage(RowBuffer out) {
        if (size == 0) {
            return false;
        }
        int sizeBefore = out.size();
        read(firstPage(), out);
        size -= out.size() - sizeBefore;
        freeFirstPage();
        return true;
    }

    /** Reads all records into the buffer, a few pages at a time, and runs the action after each filling. */
    void forEachSlice(RowBuffer slice, Runnable action) {
        slice.clear();
        pages().forEach(page -> {
            read(page, slice);
            if (page == lastPage || slice.bytes() >= CommitScratch.SLICE_BYTES) {
                action.run();
                slice.clear();
            }
        });
    }

    private void read(long page, RowBuffer out) {
        int bytes = usedBytes(page);
        int at = out.reserve(bytes);
        MEMORY.read(page, CONTENT, out.array(), at, bytes);
        while (out.bytes() < at + bytes) {
            out.commitRow(RowFormat.rowBytes(out.array(), out.bytes()));
        }
    }

    private static int endOf(RowBuffer records, int record) {
        return record + 1 < records.size() ? records.rowOffset(record + 1) : records.bytes();
    }
}
