package dev.shardleaf.internal.transfer;

import dev.shardleaf.Table;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.TypedTable;
import dev.shardleaf.internal.catalog.Redefinition;
import dev.shardleaf.internal.definition.MissingPartitioner;
import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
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
            partitions.add(table.partition(number));
        }
        return partitions;
    }

    /** On JDK 17, more calls of the method that creates partitions would have it compiled at the cost of a tenth of a transfer. */
    private LocalPartition partition(int number) {
        LocalPartition used = raw.usedPartition(number);
        return used != null ? used : raw.partition(number);
    }

    public String name() {
        return raw.name();
    }

    /** Returns whether a table of the host's is this one. */
    public boolean isOpenedAs(Table<?, ?> table) {
        return table instanceof TypedTable<?, ?> typed && typed.isOf(raw);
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

    /** Returns an object that is another once the {@link #properties} have changed. */
    public Object revision() {
        return raw.definition();
    }

    /** Takes over what has changed of the table at a supplier, given its properties there. Throws {@link MismatchException} if they are unsound. */
    public void follow(Map<String, String> supplied) {
        TableDefinition there;
        try {
            there = TableProperties.define(name(), supplied, MissingPartitioner::new);
        } catch (IllegalArgumentException e) {
            throw new MismatchException("table '%s' cannot be understood here: %s".formatted(name(), e.getMessage()));
        }
        if (!raw.definition().following(there).equals(raw.definition())) {
            Redefinition.apply(raw, here -> here.following(there));
        }
        String here = raw.definition().valueCodec();
        if (Shapes.areComparable(there.valueCodec(), here)) {
            checkRecordsAgree(name(), TableProperties.VALUE_CODEC, here, there.valueCodec());
        }
    }

    /** Two records that differ agree only as values, and only if one is the other with more components. Either node may be upgraded first. */
    static void checkRecordsAgree(String table, String property, String here, String there) {
        if (!property.equals(TableProperties.VALUE_CODEC)
                || !(Shapes.grows(here, there) || Shapes.grows(there, here))) {
            throw new MismatchException("table '%s' has another record in its %s here than there: %s; create both alike"
                    .formatted(table, property, Shapes.difference(there, here)));
        }
    }

    /** Returns how many rows a partition stores, expired or not, whatever its state. */
    public long size(int partition) {
        return partition(partition).size();
    }

    public Lineage lineage(int partition) {
        return partition(partition).lineage();
    }

    /**
     * Returns whether a backup that has applied a position has the write that led to it, when the partition had this lineage. It may not
     * if the rows have since given way to another history, and it will not for long if another store has a later term.
     */
    public boolean keeps(int partition, Lineage then, long position) {
        LocalPartition local = partition(partition);
        Stand now = local.stand();
        return !local.isDeposed()
                && !now.hasSkipped(position)
                && (then.isEmpty() || then == now.lineage() || now.contains(new Stand(then, position)));
    }

    /** Makes all that the store has applied, to any table, survive a crash. */
    public void sync() {
        raw.journal().sync();
    }

    /** Throws {@link IllegalStateException} if the store is closed or the table dropped. */
    public void checkOpen() {
        raw.checkOpen();
    }

    /** Throws unless a partition has all its rows, and so may be supplied. */
    public void checkComplete(int partition) {
        partition(partition).checkComplete();
    }

    /** Throws {@link MismatchException} unless the rows' keys fit the index and belong to the partition. */
    public void checkChanges(int partition, RowList rows, int from, int to) {
        for (int row = from; row < to; row++) {
            if (rows.keyLength(row) > raw.maxKeyBytes() || raw.partitionOf(rows, row) != partition) {
                throw misplaced(partition, rows, row);
            }
        }
    }

    /**
     * Like {@link #checkChanges}, for the next rows of a scan, which must also be puts. A tree's must ascend from the scan's last key on; a
     * hash table's come in an order that only their supplier knows. Returns the bytes of their keys and values.
     */
    public long checkScan(int partition, RowList rows, int from, int to, byte @Nullable [] lastKey) {
        boolean hashed = raw.order().isHashed();
        int maxKeyBytes = raw.maxKeyBytes();
        byte[] bytes = rows.array();
        long payloadBytes = 0;
        long previous = 0;
        for (int row = from; row < to; row++) {
            int start = rows.rowOffset(row);
            int keyOffset = RowFormat.keyOffset(bytes, start);
            int keyLength = RowFormat.keyLength(bytes, start);
            if (keyLength > maxKeyBytes || raw.partitionOf(rows, row) != partition) {
                throw misplaced(partition, rows, row);
            }
            long word = Bytes.head(bytes, keyOffset, keyLength) + Long.MIN_VALUE;
            boolean inOrder = hashed
                    || (row == from
                            ? lastKey == null || KeyOrder.BYTES.compareKey(rows, row, lastKey) > 0
                            : word > previous || (word == previous && rows.compareKeys(row, rows, row - 1) > 0));
            if (!inOrder || RowFormat.isRemoval(bytes, start)) {
                throw new MismatchException("the rows of partition " + partition + " are not puts"
                        + (hashed ? "" : " in ascending key order"));
            }
            previous = word;
            payloadBytes += keyLength + RowFormat.valueLength(bytes, start);
        }
        return payloadBytes;
    }

    private MismatchException misplaced(int partition, RowList rows, int row) {
        return new MismatchException(
                rows.keyLength(row) > raw.maxKeyBytes()
                        ? "table '%s' has a key of %d bytes, and the limit here is %d; give this store larger pages"
                                .formatted(name(), rows.keyLength(row), raw.maxKeyBytes())
                        : "a row of partition %d of table '%s' was sent for partition %d"
                                .formatted(raw.partitionOf(rows, row), name(), partition));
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
