package dev.shardleaf.internal.read;

import dev.shardleaf.PartitionState;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Scans a table's current rows, leaving out those that have expired. The current row is valid until the next call. */
public final class TableScan extends RowStream {
    private final RawTable table;
    private final MergedScan stored;
    private @Nullable ReadScope largeRows;
    private long rowsTaken;
    private boolean hasEnded;

    private TableScan(RawTable table, List<LocalPartition> partitions, KeyRange range) {
        table.checkOpen();
        this.table = table;
        this.stored = new MergedScan(
                partitions, table.order(), range, null, table.scanHabit().usualRows());
    }

    /** Scans the partitions that are now readable and in one of these states. Each must stay readable until it has been read. */
    public static TableScan ofTable(RawTable table, Set<PartitionState> states, KeyRange range) {
        return new TableScan(table, table.readablePartitions(states, range), range);
    }

    /** Scans one partition, which must be and stay readable. */
    public static TableScan ofPartition(LocalPartition partition) {
        partition.readable();
        return new TableScan(partition.table(), List.of(partition), KeyRange.all());
    }

    @Override
    public void checkOpen() {
        table.checkOpen();
    }

    @Override
    public boolean next() {
        table.checkOpen();
        while (true) {
            PartitionScan scan = stored.next();
            if (scan == null) {
                hasEnded = true;
                return false;
            }
            rowsTaken++;
            if (load(scan)) {
                return true;
            }
        }
    }

    @Override
    public void end(boolean isBufferLent) {
        if (!isBufferLent) {
            stored.release();
        }
        if (!hasEnded) {
            table.scanHabit().note(rowsTaken);
        }
    }

    /** Moves to the scan's row. Returns false if it has expired, or is a large one that was removed after its key was read. */
    private boolean load(PartitionScan scan) {
        if (!scan.buffer().isRemoval(scan.row())) {
            moveTo(scan.buffer(), scan.row());
            return !table.expiry().hasPassed(rows().deadline(row()));
        }
        if (largeRows == null) {
            largeRows = new ReadScope();
        }
        largeRows.keys().clear();
        largeRows.keys().add(scan.buffer(), scan.row());
        moveTo(largeRows.found(), 0);
        boolean found = largeRows.find(table, true);
        scan.checkNotDropped();
        return found;
    }
}
