package dev.shardleaf.internal.snapshot;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.core.internal.row.SortedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Scans the rows of a growing buffer in key order. One thread at a time.
 *
 * <p>The buffer is cut into runs, each several times as long as the next, and each sorted by itself. A scan first sorts the new rows,
 * together with the runs that are not much longer. So a row is sorted a logarithmic number of times, and a scan merges as few runs. No
 * run ever changes, so a scan does not see later rows.
 */
final class SortedWrites {
    static final Scan NONE = new SortedWrites(new RowBuffer(), KeyOrder.BYTES).scan(KeyRange.all());

    private static final int GROWTH = 4;

    /** The rows from one position up to the next run's. {@code ascending} has the position of each key's last. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Run(int from, int[] ascending) {}

    private final KeyOrder order;
    private final List<Run> runs = new ArrayList<>();
    private RowBuffer rows;
    private int rowsInRuns;

    SortedWrites(RowBuffer rows, KeyOrder order) {
        this.rows = rows;
        this.order = order;
    }

    /** Returns a scan of each key's last row so far. In a hashed order, the range must be every key. */
    Scan scan(KeyRange range) {
        if (rowsInRuns < rows.size()) {
            int from = rowsInRuns;
            while (!runs.isEmpty() && from - runs.get(runs.size() - 1).from < GROWTH * (rows.size() - from)) {
                from = runs.remove(runs.size() - 1).from;
            }
            runs.add(sortFrom(from));
            rowsInRuns = rows.size();
        }
        return new Scan(range);
    }

    /** Has the open scans go on in a copy, because the buffer's rows are about to move. */
    void detach() {
        RowBuffer copy = new RowBuffer();
        copy.addAll(rows);
        rows = copy;
    }

    private Run sortFrom(int from) {
        RowSelection tail = new RowSelection();
        tail.reset(rows);
        for (int row = from; row < rows.size(); row++) {
            tail.add(rows, row);
        }
        SortedRows sorted = new SortedRows();
        sorted.sort(tail, null, order);
        int[] ascending = new int[sorted.distinct().size()];
        for (int key = 0; key < ascending.length; key++) {
            ascending[key] = from + sorted.position(key, sorted.repeats(key) - 1);
        }
        return new Run(from, ascending);
    }

    /** Stands on one row after another, in the direction of its range. */
    final class Scan {
        private static final int NO_ROW = -1;

        /** Those with rows in the range, oldest first. */
        private final List<Slice> slices = new ArrayList<>();

        private final int direction;
        private int row;

        private Scan(KeyRange range) {
            direction = range.isDescending() ? -1 : 1;
            for (Run run : runs) {
                int[] positions = run.ascending;
                int from = endOf(positions, 0, position -> range.hasPassed(rows, position));
                if (from < positions.length && range.contains(rows, positions[from])) {
                    int to = endOf(positions, from + 1, position -> range.contains(rows, position));
                    slices.add(direction > 0 ? new Slice(positions, from, to) : new Slice(positions, to - 1, from - 1));
                }
            }
            advance();
        }

        boolean hasRow() {
            return row != NO_ROW;
        }

        /** The result is valid until the next write. */
        RowList rows() {
            return rows;
        }

        int row() {
            return row;
        }

        void advance() {
            Slice first = null;
            for (int i = 0; i < slices.size(); i++) {
                Slice slice = slices.get(i);
                if (slice.next != slice.end) {
                    int sign = first == null
                            ? -1
                            : direction * Integer.signum(order.compare(rows, slice.row(), rows, first.row()));
                    if (first != null && sign == 0) {
                        first.next += direction; // The newer row hides it.
                    }
                    first = sign <= 0 ? slice : first;
                }
            }
            row = NO_ROW;
            if (first != null) {
                row = first.row();
                first.next += direction;
            }
        }
    }

    /** Returns where the positions that pass a test end. None after the first that fails may pass. */
    private static int endOf(int[] positions, int from, IntPredicate test) {
        int low = from;
        for (int high = positions.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(positions[middle])) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** What a scan has left of a run. */
    private static final class Slice {
        final int[] positions;
        final int end;
        int next;

        Slice(int[] positions, int next, int end) {
            this.positions = positions;
            this.next = next;
            this.end = end;
        }

        int row() {
            return positions[next];
        }
    }
}
