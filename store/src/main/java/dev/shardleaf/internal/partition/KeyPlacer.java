package dev.shardleaf.internal.partition;

import dev.shardleaf.Partitioner;
import dev.shardleaf.TableOptions;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.internal.definition.BuiltInPartitioner;
import dev.shardleaf.internal.definition.MissingPartitioner;

/** Finds the partition of each key of one table: by a built-in partitioner, a user's, or a search while that is missing. Thread-safe. */
public final class KeyPlacer {
    private static final ScratchPool<byte[]> KEY_COPIES = new ScratchPool<>(() -> new byte[RowFormat.MAX_KEY_BYTES]);

    private final RawTable table;
    private final int partitions;

    /** It changes only while it is missing. */
    private volatile Partitioner partitioner;

    KeyPlacer(RawTable table, TableOptions options) {
        this.table = table;
        this.partitions = options.partitions();
        this.partitioner = options.partitioner();
    }

    boolean lacksPartitioner() {
        return partitioner instanceof MissingPartitioner;
    }

    void supply(Partitioner supplied) {
        partitioner = supplied;
    }

    /** Returns false if only the keys that the table has can be found. */
    public boolean canPlaceKeys() {
        return partitions == 1 || !lacksPartitioner();
    }

    void checkCanPlaceKeys() {
        if (!canPlaceKeys()) {
            throw new IllegalStateException(
                    "Table '%s' needs its partitioner '%s' for this. Open it with options that have it."
                            .formatted(table.name(), partitioner.name()));
        }
    }

    int partitionOf(RowList rows, int row) {
        if (partitions == 1) {
            return 0;
        }
        if (partitioner instanceof BuiltInPartitioner builtIn) {
            return builtIn.partitionOf(rows.array(), rows.keyOffset(row), rows.keyLength(row), partitions);
        }
        return lacksPartitioner() ? search(rows, row) : askUser(rows, row);
    }

    /** Returns the one partition that can have keys of a range, or -1 if that is not known. */
    int partitionOf(KeyRange range) {
        if (partitions == 1) {
            return 0;
        }
        byte[] least = range.lowerBound();
        return partitioner instanceof BuiltInPartitioner builtIn && range.hasPrefix(builtIn.decidingBytes(least))
                ? builtIn.partitionOf(least, 0, least.length, partitions)
                : -1;
    }

    /** Puts each row's partition into {@code numbers}. */
    public void partitionsOf(RowList rows, int[] numbers) {
        for (int row = 0; row < rows.size(); row++) {
            numbers[row] = partitionOf(rows, row);
        }
    }

    /** Lends the partitioner a copy, because the write path trusts the bytes around the key. */
    private int askUser(RowList rows, int row) {
        byte[] copy = KEY_COPIES.borrow();
        System.arraycopy(rows.array(), rows.keyOffset(row), copy, 0, rows.keyLength(row));
        int number = partitioner.partitionOf(copy, 0, rows.keyLength(row), partitions);
        KEY_COPIES.giveBack(copy);
        if (number < 0 || number >= partitions) {
            throw new IllegalArgumentException("Partitioner '%s' chose partition %d. Make it return one from 0 to %d."
                    .formatted(partitioner.name(), number, partitions - 1));
        }
        return number;
    }

    /** Returns the partition that has a key, or else a readable one. */
    private int search(RowList rows, int row) {
        IndexScratch indexes = new IndexScratch();
        int readable = 0;
        table.pool().readGate().enter();
        try {
            for (LocalPartition partition : table.usedPartitions()) {
                Index index = partition.holding().data().index;
                if (indexes.of(index).find(index, rows.array(), rows.keyOffset(row), rows.keyLength(row), null)
                        != Link.NONE) {
                    return partition.number();
                }
                readable = partition.holding().isReadable() ? partition.number() : readable;
            }
            return readable;
        } finally {
            table.pool().readGate().leave();
        }
    }
}
