package dev.shardleaf.internal.snapshot;

import dev.shardleaf.Codec;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.LatestRows;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.read.Overlay;
import dev.shardleaf.internal.versions.Generation;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has written to one table, on the heap, in the order of its calls. As an overlay, these writes hide the
 * snapshot's rows. One thread at a time.
 */
public final class WriteSet implements Overlay {
    private static final int FIRST_SWEEP_BYTES = 1 << 20;

    private final LatestRows latest = new LatestRows();
    public final RowBuffer rows = latest.rows();

    /** Appends to {@link #rows}. What was appended can be truncated until a method is called. */
    public final RowEncoder encoder = new RowEncoder(rows);

    /** Decodes the key that a conflict names. */
    final Codec<?> keyCodec;

    private final OpenSnapshot snapshot;
    private @Nullable SortedWrites sorted;
    private long sweepAtBytes = FIRST_SWEEP_BYTES;

    public WriteSet(OpenSnapshot snapshot, Codec<?> keyCodec) {
        this.snapshot = snapshot;
        this.keyCodec = keyCodec;
    }

    /** Returns the overlay of all writes so far. */
    public Overlay indexed() {
        latest.index();
        return this;
    }

    @Override
    public Generation rowsOf(LocalPartition partition) {
        return snapshot.rowsOf(partition);
    }

    @Override
    public boolean apply(LocalPartition partition, RowList keys, int key, RowBuffer found, int row) {
        int written = latest.find(keys, key);
        if (written == LatestRows.NONE) {
            return snapshot.apply(partition, keys, key, found, row);
        }
        found.truncate(row);
        found.add(rows, written);
        return snapshot.shows(found, row);
    }

    /** Drops the rows that later ones have replaced, each time the bytes have grown by half. */
    public void sweepIfDue() {
        if (rows.bytes() >= sweepAtBytes) {
            if (sorted != null) {
                sorted.detach();
                sorted = null;
            }
            latest.sweep();
            sweepAtBytes = Math.max(FIRST_SWEEP_BYTES, rows.bytes() * 3L / 2);
        }
    }

    /** Returns the last row so far of each key in a range. The order is the table's. */
    SortedWrites.Scan scan(KeyRange range, KeyOrder order) {
        if (sorted == null) {
            sorted = new SortedWrites(rows, order);
        }
        return sorted.scan(range);
    }
}
