package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Merges sorted runs of records, and frees their pages as it goes. */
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

    private RunMerger() {}

    /** Hands over each record in order, as a position in a list that is valid only during that call. */
    static void merge(List<RecordQueue> runs, ObjIntConsumer<RowList> sink) {
        // A binary heap, with the least record first.
        Cursor[] heap = runs.stream().map(Cursor::new).filter(Cursor::advance).toArray(Cursor[]::new);
        int size = heap.length;
        for (int i = size / 2 - 1; i >= 0; i--) {
            siftDown(heap, size, i);
        }
        while (size > 0) {
            sink.accept(heap[0].page, heap[0].record);
            if (!heap[0].advance()) {
                heap[0] = heap[--size];
            }
            siftDown(heap, size, 0);
        }
    }

    private static void siftDown(Cursor[] heap, int size, int from) {
        for (int at = from, child; (child = 2 * at + 1) < size; at = child) {
            if (child + 1 < size && heap[child + 1].isBefore(heap[child])) {
                child++;
            }
            Cursor parent = heap[at];
            if (!heap[child].isBefore(parent)) {
                return;
            }
            heap[at] = heap[child];
            heap[child] = parent;
        }
    }
}
