package dev.shardleaf.internal.durable;

import dev.shardleaf.durability.internal.Images;
import dev.shardleaf.durability.internal.RunWriter;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.KeptRows;
import org.jspecify.annotations.Nullable;

/** Gives a checkpoint the rows in memory. A table that has been dropped has none, and the log says so by then. */
final class PartitionImages implements Images {
    /** A partition's entries in the manifest, and the header of its last block. */
    private static final int BYTES_PER_PARTITION = 80;

    /** The headers of the other blocks take less than one part in this many. */
    private static final int HEADER_PARTS = 4096;

    private final Catalog catalog;
    private final StoreLog store;
    private final KeptRows reader = new KeptRows();

    PartitionImages(Catalog catalog, StoreLog store) {
        this.catalog = catalog;
        this.store = store;
    }

    @Override
    public long bytes(int table, int number) {
        return bytes(find(table, number));
    }

    @Override
    public long totalBytes() {
        long bytes = store.tables.values().stream()
                .mapToLong(table -> table.entryBytes)
                .sum();
        for (RawTable table : catalog.tables()) {
            for (int number = 0; number < table.partitionCount(); number++) {
                bytes += bytes(table.usedPartition(number));
            }
        }
        return bytes;
    }

    @Override
    public void copy(int tableId, int number, RunWriter out) {
        TableLog table = store.tables.get(tableId);
        LocalPartition partition = find(tableId, number);
        try {
            while (table != null && partition != null && !tryCopy(table, partition, out)) {
                out.restart();
            }
        } catch (IllegalStateException droppedOrClosed) {
            if (store.tables.containsKey(tableId)) {
                throw droppedOrClosed;
            }
        }
    }

    private static long bytes(@Nullable LocalPartition partition) {
        if (partition == null) {
            return 0;
        }
        long rowBytes = KeptRows.rowBytes(partition);
        return rowBytes
                + rowBytes / HEADER_PARTS
                + BYTES_PER_PARTITION
                + partition.journal().lineageBytes();
    }

    private boolean tryCopy(TableLog table, LocalPartition partition, RunWriter out) {
        long failedLoads = table.failedLoads.get();
        reader.read(partition, rows -> out.add(rows, 0, rows.size()));
        return table.failedLoads.get() == failedLoads;
    }

    private @Nullable LocalPartition find(int tableId, int number) {
        TableLog log = store.tables.get(tableId);
        RawTable table = log == null ? null : catalog.find(log.name);
        if (table == null || table.tableJournal() != log) {
            if (store.tables.containsKey(tableId)) {
                // Anything else would checkpoint a table as empty.
                throw new IllegalStateException("The store is closed.");
            }
            return null;
        }
        return table.partition(number);
    }
}
