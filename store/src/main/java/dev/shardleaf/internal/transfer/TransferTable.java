package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.definition.TableProperties;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table as a transfer sees it. One that is dropped and created anew does not equal its former self. Thread-safe. */
public final class TransferTable {
    final RawTable raw;

    TransferTable(RawTable raw) {
        this.raw = raw;
    }

    static List<LocalPartition> partitionsOf(List<TransferTable> tables, int number) {
        List<LocalPartition> partitions = new ArrayList<>(tables.size());
        for (TransferTable table : tables) {
            partitions.add(table.raw.partition(number));
        }
        return partitions;
    }

    public String name() {
        return raw.name();
    }

    public int partitionCount() {
        return raw.partitionCount();
    }

    /** Returns the order in which a partition's rows are supplied. */
    public KeyOrder order() {
        return raw.order();
    }

    /** Returns the table's definition, as {@link TransferStore#openTables} takes it on another node. */
    public Map<String, String> properties() {
        return TableProperties.of(raw.definition());
    }

    /** Returns how many rows a partition stores, expired or not, whatever its state. */
    public long size(int partition) {
        return raw.partition(partition).size();
    }

    /** Throws {@link IllegalStateException} if the store is closed or the table dropped. */
    public void checkOpen() {
        raw.checkOpen();
    }

    /** Throws unless a partition has all its rows, and so may be supplied. */
    public void checkComplete(int partition) {
        raw.partition(partition).checkComplete();
    }

    /**
     * Returns the bytes of these rows' keys and values.
     *
     * @throws MismatchException unless their keys fit the index and belong to the partition, or if one is a removal and must not be
     */
    public long checkRows(int partition, RowList rows, int from, int to, boolean onlyPuts) {
        int maxKeyBytes = raw.maxKeyBytes();
        long payloadBytes = 0;
        for (int row = from; row < to; row++) {
            int keyLength = rows.keyLength(row);
            if (keyLength > maxKeyBytes
                    || raw.partitionOf(rows, row) != partition
                    || (onlyPuts && rows.isRemoval(row))) {
                throw new MismatchException(describeFault(partition, rows, row));
            }
            payloadBytes += keyLength + rows.valueLength(row);
        }
        return payloadBytes;
    }

    private String describeFault(int partition, RowList rows, int row) {
        if (rows.keyLength(row) > raw.maxKeyBytes()) {
            return "table '%s' has a key of %d bytes, and the limit here is %d; give this store larger pages"
                    .formatted(name(), rows.keyLength(row), raw.maxKeyBytes());
        }
        return raw.partitionOf(rows, row) == partition
                ? "the rows of partition " + partition + " are not puts in ascending key order"
                : "a row of partition %d of table '%s' was sent for partition %d"
                        .formatted(raw.partitionOf(rows, row), name(), partition);
    }

    /**
     * Waits briefly for listeners that are behind: a transfer's thread must keep its connection alive. Returns whether those of all these
     * tables keep up. If not, the transfer asks for no more rows for now.
     */
    public static boolean listenersKeepUp(List<TransferTable> tables) {
        boolean keepUp = true;
        for (TransferTable table : tables) {
            keepUp &= table.raw.listeners().paceBriefly();
        }
        return keepUp;
    }

    /** Adds to the table's statistics. */
    public void countReceived(long rows, long rolledBack) {
        raw.meters().add(Count.ROWS_RECEIVED, rows);
        raw.meters().add(Count.ROWS_ROLLED_BACK, rolledBack);
    }

    /** Waits until all that the store has applied, to any table, is as durable as an acknowledged write. */
    public void awaitDurable() {
        raw.journal().acknowledge();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TransferTable table && table.raw == raw;
    }

    @Override
    public int hashCode() {
        return raw.hashCode();
    }
}
