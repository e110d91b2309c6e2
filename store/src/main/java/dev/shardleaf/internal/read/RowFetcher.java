package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.Gate;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.freelist.internal.IndexReader.Wanted;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.versions.Generation;

/** Copies the next rows of a partition's scan into a buffer, up to a budget, with their cache misses overlapped. */
public final class RowFetcher {
    private final IndexReader reader = new IndexReader();
    private boolean anyState;

    /** Returns a fetcher that also reads partitions that are not readable, for a caller who keeps their writers out. */
    public static RowFetcher inAnyState() {
        RowFetcher fetcher = new RowFetcher();
        fetcher.anyState = true;
        return fetcher;
    }

    /**
     * Appends a readable partition's next rows to {@code target}, and advances the range past them. It stops at the end
     * of the range, after {@code maxRows}, or once the target holds {@code maxBytes}, which the last row may pass.
     *
     * @param keysForLargeRows whether a row of more than a page is to be left where it is, and its key appended as a
     *     removal instead
     */
    public void copyRows(
            LocalPartition partition,
            IndexCursor range,
            RowBuffer target,
            int maxRows,
            int maxBytes,
            boolean keysForLargeRows) {
        partition.table().checkOpen();
        copyRows(partition, holdingOf(partition).data().generation, range, target, maxRows, maxBytes, keysForLargeRows);
        // If the rows were freed meanwhile, some are missing. That is right after a clear, but after a drop this must
        // throw.
        holdingOf(partition);
    }

    /** Like the other {@code copyRows}, from any generation of the partition, whatever its state is now. */
    void copyRows(
            LocalPartition partition,
            Generation from,
            IndexCursor range,
            RowBuffer target,
            int maxRows,
            int maxBytes,
            boolean keysForLargeRows) {
        Wanted wanted = keysForLargeRows ? Wanted.SMALL_ROWS : Wanted.ROWS;
        int rowsBefore = target.size();
        long endRows = (long) rowsBefore + maxRows;
        Gate gate = partition.table().pool().readGate();
        gate.enter();
        try {
            do {
                int mark = partition.probation.mark();
                reader.scan(from.index(), from.rows(), range, wanted, target, endRows, maxBytes);
                while (!partition.probation.confirms(
                        mark)) { // A failed commit has removed keys that we may have copied.
                    mark = partition.probation.mark();
                    reader.reread(from.index(), from.rows(), target, rowsBefore);
                }
            } while (target.size() == rowsBefore && !range.isEmpty() && target.bytes() < maxBytes);
        } finally {
            gate.leave();
        }
    }

    private LocalPartition.Holding holdingOf(LocalPartition partition) {
        return anyState ? partition.holding() : partition.readable();
    }
}
