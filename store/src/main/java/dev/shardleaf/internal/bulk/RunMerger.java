package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.List;

/** Merges sorted runs of records, and frees their pages as it goes. One thread at a time. */
final class RunMerger {
    private static final class Cursor {
        final RecordQueue run;
        final RowBuffer page = new RowBuffer();
        int record = -1;
        long head;

        Cursor(RecordQueue run) {
            this.run = run;
        }

        boolean advance() {
            if (++record == page.size()) {
                page.clear();
                record = 0;
                if (!run.takePage(page)) {
                    return false;
                }
            }
            head = Bytes.head(page.array(), page.keyOffset(record), page.keyLength(record)) + Long.MIN_VALUE;
            return true;
        }

        boolean isBefore(Cursor other) {
            return head != other.head ? head < other.head : page.compareKeys(record, other.page, other.record) < 0;
        }
    }

    /** A binary heap, with the least record first. */
    private final Cursor[] cursors;

    private int size;

    RunMerger(List<RecordQueue> runs) {
        cursors = runs.stream().map(Cursor::new).filter(Cursor::advance).toArray(Cursor[]::new);
        size = cursors.length;
        for (int i = size / 2 - 1; i >= 0; i--) {
            siftDown(i);
        }
    }

    boolean hasRecord() {
        return size > 0;
    }

    /** Holds the least record, at {@link #record()}, until {@link #advance}. */
    RowList records() {
        return cursors[0].page;
    }

    int record() {
        return cursors[0].record;
    }

    void advance() {
        if (!cursors[0].advance()) {
            cursors[0] = cursors[--size];
        }
        siftDown(0);
    }

    private void siftDown(int from) {
        for (int at = from, child; (child = 2 * at + 1) < size; at = child) {
            if (child + 1 < size && cursors[child + 1].isBefore(cursors[child])) {
                child++;
            }
            Cursor parent = cursors[at];
            if (!cursors[child].isBefore(parent)) {
                return;
            }
            cursors[at] = cursors[child];
            cursors[child] = parent;
        }
    }
}
