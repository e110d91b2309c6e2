package dev.shardleaf.internal.durable;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.BitSet;

/**
 * Restores a run, or a piece of one, merged with the newer rows from the log that fall among its keys. The index then
 * gets all the rows in its own order, and never gets those that newer rows replace. If the run turns out not to be
 * sorted, the rest of it is restored alone, and all the newer rows are left for afterwards. Reusable, for one thread at
 * a time.
 */
final class RunMerge {
    /** More than this at once is a huge row, which is not worth another copy on the heap. */
    static final int MAX_COPIED_BYTES = 1 << 20;

    private static final int BATCH_BYTES = 128 << 10;

    /** Sorted rows lie all over their buffer, so this many are fetched together. */
    private static final int FETCHED_ROWS = 128;

    private final Restore restore = new Restore();
    private final RowBuffer batch = new RowBuffer();
    private final RowBuffer lastKey = new RowBuffer();

    @SuppressWarnings("NullAway.Init") // Set by begin.
    private LocalPartition partition;

    private KeyOrder order = KeyOrder.BYTES;
    private RowList newer = batch;
    private boolean merges;

    // The newer rows that have been taken, and fetched.
    private int first;
    private int next;
    private int fetchedTo;

    // What a hash index is sized by, before its first row. The former is 0 from then on.
    private long rowsToCome;
    private long replacedRows;

    /** Keeps the compiler from dropping the reads that fetch rows. */
    @SuppressWarnings("UnusedVariable")
    private int fetched;

    /** Starts on a run of so many rows. The newer ones ascend strictly. */
    void begin(LocalPartition target, long runRows, RowList newerRows) {
        partition = target;
        order = target.table().order();
        newer = newerRows;
        merges = newer.size() > 0;
        first = next = fetchedTo = 0;
        lastKey.clear();
        rowsToCome = order.isHashed() ? runRows + newer.size() : 0;
        replacedRows = 0;
    }

    /** Takes the run's next rows. */
    void add(RowList rows) {
        if (!merges) {
            apply(rows, 0, rows.size());
        } else if (rows.size() > 0) {
            merge(rows);
        }
    }

    /**
     * Ends the run, and marks the newer rows that it has applied. Returns false if it did not merge to the end, and so
     * may have overwritten any of them, also those that another piece has applied.
     */
    boolean finish(BitSet applied) {
        flush();
        synchronized (applied) {
            applied.set(first, next);
        }
        newer = batch;
        return merges;
    }

    /** Applies a range of strictly ascending rows that meets no run. */
    void applyAlone(LocalPartition target, RowList rows, int from, int to) {
        begin(target, 0, rows);
        rowsToCome = order.isHashed() && target.size() == 0 ? to - from : 0;
        for (next = from; next < to; ) {
            fetchNext();
            take(newer, next++);
        }
        flush();
        newer = batch;
    }

    private void merge(RowList rows) {
        if (lastKey.size() == 0) {
            first = next = ceilingOf(rows);
        }
        RowList before = lastKey;
        long rankBefore = lastKey.size() == 0 ? -1 : order.rank(lastKey, 0);
        long newerRank = rankOfNext();
        for (int row = 0; row < rows.size(); row++) {
            long rank = order.rank(rows, row);
            if (rank < rankBefore || (rank == rankBefore && rows.compareKeys(row, before, Math.max(0, row - 1)) <= 0)) {
                merges = false;
                flush();
                apply(rows, row, rows.size());
                return;
            }
            int sign = 1;
            while (sign != 0
                    && (sign = newerRank != rank ? Long.compare(newerRank, rank) : newer.compareKeys(next, rows, row))
                            <= 0) {
                take(newer, next++);
                newerRank = rankOfNext();
            }
            if (sign == 0) {
                replacedRows++;
            } else {
                take(rows, row);
            }
            before = rows;
            rankBefore = rank;
        }
        lastKey.clear();
        lastKey.addRemoval(rows, rows.size() - 1);
    }

    /** Returns the first of the newer rows that is not before the first of these. */
    private int ceilingOf(RowList rows) {
        int low = 0;
        for (int high = newer.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (order.compare(newer, middle, rows, 0) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private long rankOfNext() {
        fetchNext();
        return next < newer.size() ? order.rank(newer, next) : Long.MAX_VALUE;
    }

    /** Reads a byte of each of the first cache lines of the next few rows, so that their misses overlap. */
    private void fetchNext() {
        if (next >= fetchedTo) {
            byte[] bytes = newer.array();
            int last = bytes.length - 1;
            int sum = 0;
            fetchedTo = Math.min(newer.size(), next + FETCHED_ROWS);
            for (int row = next; row < fetchedTo; row++) {
                int at = newer.rowOffset(row);
                sum += bytes[at] + bytes[Math.min(last, at + 64)] + bytes[Math.min(last, at + 128)];
            }
            fetched = sum;
        }
    }

    private void take(RowList rows, int row) {
        if (rows.rowBytes(row) > MAX_COPIED_BYTES) {
            flush();
            apply(rows, row, row + 1);
        } else {
            batch.add(rows, row);
            if (batch.bytes() >= BATCH_BYTES) {
                flush();
            }
        }
    }

    private void flush() {
        apply(batch, 0, batch.size());
        batch.clear();
    }

    private void apply(RowList rows, int from, int to) {
        if (rowsToCome > 0 && from < to) {
            // Keys come in the order of their hashes, so the first are a fair sample of how many are replaced or
            // removed.
            int puts = 0;
            for (int row = from; row < to; row++) {
                puts += rows.isRemoval(row) ? 0 : 1;
            }
            Restore.expect(partition, partition.size() + rowsToCome * puts / (replacedRows + to - from));
            rowsToCome = 0;
        }
        restore.apply(partition, rows, from, to);
    }
}
