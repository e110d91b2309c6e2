package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.Receiver;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a partition's rows for its journal, while writers go on. During a transfer these are the last complete rows that it had,
 * not the copy that is arriving. One thread at a time.
 */
public final class KeptRows {
    private static final int SLICE_BYTES = 128 << 10;

    private final RowFetcher fetcher = new RowFetcher();
    private final RowBuffer slice = new RowBuffer();

    /** Returns their length, or that of a copy which is to take their place, if that is longer. It takes no lock. */
    public static long rowBytes(LocalPartition partition) {
        LocalPartition.Holding holding = partition.holding();
        Receiver receiver = holding.receiver();
        PartitionData complete = receiver == null ? null : receiver.completeData();
        return Math.max(holding.data().heap.rowBytes(), complete == null ? 0 : complete.heap.rowBytes());
    }

    /**
     * Hands over the rows in slices, in the order of the index. When this returns, the journal has every change that
     * they may show, and every one that they miss.
     */
    public void read(LocalPartition partition, Consumer<RowList> sink) {
        @Nullable PartitionData[] kept = {null};
        partition.locks.inTurn(() -> {
            Receiver receiver = partition.holding().receiver();
            kept[0] = receiver == null ? partition.holding().data() : receiver.completeData();
        });
        if (kept[0] != null) {
            read(partition, kept[0], sink);
        }
        partition.locks.inTurn(() -> {}); // A writer records its changes before its turn ends.
    }

    public void read(LocalPartition partition, PartitionData data, Consumer<RowList> sink) {
        for (IndexCursor cursor = data.index.cursor(); !cursor.isEmpty(); ) {
            slice.clearAndShrink(8 * SLICE_BYTES);
            partition.table().checkOpen();
            fetcher.copyRows(partition, data.generation, cursor, slice, Integer.MAX_VALUE, SLICE_BYTES, false);
            sink.accept(slice);
        }
    }
}
