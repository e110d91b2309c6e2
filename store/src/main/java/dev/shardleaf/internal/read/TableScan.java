package dev.shardleaf.internal.read;

import dev.shardleaf.PartitionStateException;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges the scans of some partitions into one, in key order, or for a hash table puts them end to end. The current row is valid until the next call. */
public final class TableScan implements RowStream {
    private final RawTable table;
    private final boolean skipUnreadable;
    private final boolean merges;
    private final Comparator<PartitionScan> order;
    private final List<PartitionScan> unstarted = new ArrayList<>();
    private final PriorityQueue<PartitionScan> waiting;
    private @Nullable PartitionScan current;
    private @Nullable ReadScope largeRows;
    private RowList rows = new RowBuffer();
    private int row;

    private TableScan(RawTable table, List<LocalPartition> partitions, KeyRange range, boolean skipUnreadable) {
        table.checkOpen();
        this.table = table;
        this.skipUnreadable = skipUnreadable;
        this.merges = table.order() == KeyOrder.BYTES;
        this.order = range.isDescending() ? (a, b) -> b.compareKeyTo(a) : PartitionScan::compareKeyTo;
        this.waiting = new PriorityQueue<>(order);
        for (int i = partitions.size() - 1; i >= 0; i--) {
            LocalPartition partition = partitions.get(i);
            IndexCursor cursor = merges
                    ? range.copy(range.isDescending())
                    : partition.holding().data().index.cursor();
            unstarted.add(new PartitionScan(partition, cursor, range.isBounded(), merges ? partitions.size() : 1));
        }
    }

    /** Scans a table's readable partitions. One that stops being readable is left out from then on. */
    public static TableScan ofTable(RawTable table, KeyRange range) {
        List<LocalPartition> partitions = table.usedPartitions();
        partitions.removeIf(partition -> !partition.holding().isReadable());
        return new TableScan(table, partitions, range, true);
    }

    /** Scans one partition, which must be and stay readable. */
    public static TableScan ofPartition(LocalPartition partition) {
        partition.readable();
        return new TableScan(partition.table(), List.of(partition), KeyRange.all(), false);
    }

    @Override
    public void checkOpen() {
        table.checkOpen();
    }

    @Override
    public boolean next() {
        table.checkOpen();
        while (true) {
            try {
                PartitionScan scan = advance();
                if (scan == null || load(scan)) {
                    return scan != null;
                }
            } catch (PartitionStateException e) {
                if (!skipUnreadable) {
                    throw e;
                }
                current = null;
            }
        }
    }

    @Override
    public RowList rows() {
        return rows;
    }

    @Override
    public int row() {
        return row;
    }

    /** Steps the current scan, and makes the one with the least key current. */
    private @Nullable PartitionScan advance() {
        while (current != null || !unstarted.isEmpty()) {
            PartitionScan scan = current != null ? current : unstarted.remove(unstarted.size() - 1);
            current = scan;
            if (scan.advance()) {
                if (!merges
                        || (unstarted.isEmpty() && (waiting.isEmpty() || order.compare(scan, waiting.peek()) < 0))) {
                    return scan;
                }
                waiting.add(scan);
            }
            current = null;
        }
        current = waiting.poll();
        return current;
    }

    /** Makes the scan's row ours. Returns false if it has expired, or was a large one and has gone since its key was read. */
    private boolean load(PartitionScan scan) {
        if (!scan.buffer().isRemoval(scan.row())) {
            rows = scan.buffer();
            row = scan.row();
            return !table.expiry().hasPassed(rows.deadline(row));
        }
        if (largeRows == null) {
            largeRows = new ReadScope();
        }
        largeRows.keys().clear();
        largeRows.keys().add(scan.buffer(), scan.row());
        rows = largeRows.found();
        row = 0;
        return largeRows.find(table, true);
    }
}
