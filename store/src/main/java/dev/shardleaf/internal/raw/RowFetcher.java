package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Gate;
import dev.shardleaf.core.internal.IndexAccess;
import dev.shardleaf.core.internal.IndexCursor;
import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies the rows of a scan's step into a buffer, up to a budget, with their cache misses overlapped. */
public final class RowFetcher implements IndexAccess.StepFetcher {

    private static final RowBuffer NO_ROWS = new RowBuffer();

    private final IndexScratch indexes = new IndexScratch();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private @Nullable PartitionData data;
    private RowBuffer out = NO_ROWS;
    private int rowsBefore;
    private int budgetBytes;
    private boolean keysForLargeRows;
    private boolean anyState;
    private @Nullable PartitionData onlyData;

    /** Returns a fetcher that also reads partitions that are not readable, for a caller who holds off their writers. */
    static RowFetcher inAnyState() {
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
        this.out = target;
        this.budgetBytes = maxBytes;
        this.keysForLargeRows = keysForLargeRows;
        long endRows = (long) target.size() + maxRows;
        Gate gate = partition.table().pool().readGate();
        gate.enter();
        try {
            partition.table().checkOpen();
            do {
                step(partition, range, (int) (endRows - target.size()));
            } while (!range.isEmpty() && target.size() < endRows && target.bytes() < maxBytes);
        } finally {
            gate.leave();
            data = null;
            out = NO_ROWS;
        }
    }

    private void step(LocalPartition partition, IndexCursor range, int maxRows) {
        LocalPartition.Holding holding = holdingOf(partition);
        data = onlyData != null ? onlyData : holding.data();
        rowsBefore = out.size();
        if (!range.isEmpty()) {
            indexes.of(data.index).step(data.index, range, maxRows, this);
        }
        // If the data was released meanwhile, rows may be missing from the step. After a clear they should be; after a
        // drop the caller must not take the scan for complete.
        holdingOf(partition);
    }

    private LocalPartition.Holding holdingOf(LocalPartition partition) {
        return anyState ? partition.holding() : partition.readable();
    }

    @Override
    public int fetch(long[] links, int count) {
        RowReader rows = Objects.requireNonNull(data).reader;
        for (int i = 0; i < count; i++) {
            if (i % RowPrefetcher.MAX_LINKS == 0) {
                prefetcher.fetch(rows.pool(), links, i, Math.min(count, i + RowPrefetcher.MAX_LINKS));
            }
            if (keysForLargeRows && rows.isFragmented(links[i])) {
                indexes.of(data.index).copyKey(i, out);
            } else {
                rows.read(links[i], out);
            }
            if (out.bytes() >= budgetBytes) {
                return i + 1;
            }
        }
        return count;
    }

    @Override
    public void discard() {
        out.truncate(rowsBefore);
    }
}
