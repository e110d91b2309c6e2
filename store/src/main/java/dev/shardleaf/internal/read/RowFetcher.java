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

    /**
     * Appends the next rows of one of a partition's generations to {@code target}, whatever the partition's state, and advances
     * the range past them. It stops at the end of the range, after {@code maxRows}, or once the target holds {@code maxBytes},
     * which the last row may pass.
     *
     * @param keysForLargeRows whether a row of more than a page is to be left where it is, and its key appended as a
     *     removal instead
     */
    public void copyRows(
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
                while (!partition.probation.confirms(mark)) {
                    // A failed commit has removed keys that we may have copied.
                    mark = partition.probation.mark();
                    reader.reread(from.index(), from.rows(), target, rowsBefore);
                }
            } while (target.size() == rowsBefore && !range.isEmpty() && target.bytes() < maxBytes);
        } finally {
            gate.leave();
        }
    }
}
