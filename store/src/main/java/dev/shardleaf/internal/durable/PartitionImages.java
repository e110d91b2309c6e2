package dev.shardleaf.internal.durable;

import dev.shardleaf.durability.internal.Images;
import dev.shardleaf.durability.internal.RunWriter;
import dev.shardleaf.internal.raw.Catalog;
import dev.shardleaf.internal.raw.KeptRows;
import dev.shardleaf.internal.raw.LocalPartition;
import dev.shardleaf.internal.raw.RawTable;
import org.jspecify.annotations.Nullable;

/** Gives a checkpoint the rows in memory. A table that has been dropped has none, and the log says so by then. */
final class PartitionImages implements Images {
    private final Catalog catalog;
    private final StoreLog store;
    private final KeptRows reader = new KeptRows();

    PartitionImages(Catalog catalog, StoreLog store) {
        this.catalog = catalog;
        this.store = store;
    }

    @Override
    public long bytes(int table, int number) {
        LocalPartition partition = find(table, number);
        return partition == null ? 0 : KeptRows.pageBytes(partition) / 2;
    }

    @Override
    public long leastBytes(int table, int number) {
        LocalPartition partition = find(table, number);
        return partition == null ? 0 : KeptRows.rowBytes(partition) / 2;
    }

    @Override
    public void copy(int tableId, int number, RunWriter out) {
        TableLog table = store.tables().get(tableId);
        LocalPartition partition = find(tableId, number);
        try {
            while (table != null && partition != null && !tryCopy(table, partition, out)) {
                out.restart();
            }
        } catch (IllegalStateException droppedOrClosed) {
            if (store.tables().containsKey(tableId)) {
                throw droppedOrClosed;
            }
        }
    }

    private boolean tryCopy(TableLog table, LocalPartition partition, RunWriter out) {
        long failedLoads = table.failedLoads.get();
        reader.read(partition, rows -> out.add(rows, 0, rows.size()));
        return table.failedLoads.get() == failedLoads;
    }

    private @Nullable LocalPartition find(int tableId, int number) {
        TableLog log = store.tables().get(tableId);
        RawTable table = log == null ? null : catalog.find(log.name);
        if (table == null || table.tableJournal() != log) {
            if (store.tables().containsKey(tableId)) {
                // Anything else would checkpoint a table as empty.
                throw new IllegalStateException("The store is closed.");
            }
            return null;
        }
        return table.partition(number);
    }
}
