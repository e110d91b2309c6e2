package dev.shardleaf.internal.bulk;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PageQueue;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;

/** A queue of {@link Records}. */
final class RecordQueue extends PageQueue {
    RecordQueue(PageOwner owner) {
        super(owner);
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
