package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.IndexCursor;
import dev.shardleaf.core.internal.PageHeader;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import java.util.function.Consumer;

/** Reads the rows that a partition's journal keeps, beside its writers: its last complete ones. One thread at a time. */
public final class KeptRows {
    private static final int SLICE_BYTES = 128 << 10;

    private final RowFetcher fetcher = RowFetcher.inAnyState();
    private final RowBuffer slice = new RowBuffer();

    /** Returns the bytes of a partition's pages. */
    public static long pageBytes(LocalPartition partition) {
        return (long) partition.holding().data().owner.pagesInUse()
                * partition.table().pageBytes();
    }

    /** Returns about how many bytes of those pages hold rows, and rather too few. */
    public static long rowBytes(LocalPartition partition) {
        PartitionData data = partition.holding().data();
        long[] pagesByKind = new long[PageHeader.KINDS];
        data.owner.addPagesByKind(pagesByKind);
        return data.heap.filedBytes()
                + pagesByKind[PageHeader.FRAGMENT] * partition.table().pageBytes();
    }

    /**
     * Hands over the rows in slices, in the order of the index. When this returns, the journal has every change that
     * they may show, and every one that they miss.
     */
    public void read(LocalPartition partition, Consumer<RowList> sink) {
        PartitionData data;
        partition.locks.enterTurn();
        try {
            Intake intake = partition.holding().intake();
            data = intake == null ? partition.holding().data() : intake.completeRows.data();
        } finally {
            partition.locks.leaveTurn();
        }
        if (data != null) {
            read(partition, data, sink);
        }
        partition.locks.enterTurn();
        partition.locks.leaveTurn();
    }

    void read(LocalPartition partition, PartitionData data, Consumer<RowList> sink) {
        fetcher.readOnlyFrom(data);
        for (IndexCursor cursor = data.index.cursor(); !cursor.isEmpty(); ) {
            slice.clearAndShrink(8 * SLICE_BYTES);
            fetcher.copyRows(partition, cursor, slice, Integer.MAX_VALUE, SLICE_BYTES, false);
            sink.accept(slice);
        }
    }
}
