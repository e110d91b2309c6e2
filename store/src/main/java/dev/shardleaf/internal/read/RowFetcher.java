package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.Gate;
import dev.shardleaf.freelist.internal.IndexReader;
import dev.shardleaf.freelist.internal.IndexReader.Wanted;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.versions.Generation;
import org.jspecify.annotations.Nullable;

/** Copies the next rows of a partition's scan into a buffer, up to a budget, with their cache misses overlapped. */
public final class RowFetcher {
    private final IndexReader reader = new IndexReader();
    private boolean anyState;
    private @Nullable PartitionData onlyData;

    /** Returns a fetcher that also reads partitions that are not readable, for a caller who holds off their writers. */
    public static RowFetcher inAnyState() {
        RowFetcher fetcher = new RowFetcher();
        fetcher.anyState = true;
        return fetcher;
    }

    /** Has the fetcher read these rows, even if their partition comes to have others. */
    void readOnlyFrom(PartitionData rows) {
        onlyData = rows;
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
        Gate gate = partition.table().pool().readGate();
        gate.enter();
        try {
            partition.table().checkOpen();
            LocalPartition.Holding holding = holdingOf(partition);
            Generation rows = (onlyData != null ? onlyData : holding.data()).generation;
            copy(partition, rows, range, keysForLargeRows ? Wanted.SMALL_ROWS : Wanted.ROWS, target, maxRows, maxBytes);
            // If the data was released meanwhile, rows may be missing. After a clear they should be; after a drop the
            // caller must not take the scan for complete.
            holdingOf(partition);
        } finally {
            gate.leave();
        }
    }

    /** Like {@link #copyRows}, from any generation of the partition, for a caller who is inside the read gate. */
    public void copy(
            LocalPartition partition,
            Generation from,
            IndexCursor range,
            Wanted wanted,
            RowBuffer target,
            int maxRows,
            int maxBytes) {
        int rowsBefore = target.size();
        long endRows = (long) rowsBefore + maxRows;
        do {
            int mark = partition.probation.mark();
            reader.scan(from.index(), from.rows(), range, wanted, target, endRows, maxBytes);
            while (!partition.probation.confirms(mark)) {
                mark = partition.probation.mark();
                reader.reread(from.index(), from.rows(), target, rowsBefore);
            }
        } while (target.size() == rowsBefore && !range.isEmpty() && target.bytes() < maxBytes);
    }

    private LocalPartition.Holding holdingOf(LocalPartition partition) {
        return anyState ? partition.holding() : partition.readable();
    }
}
