package dev.shardleaf.internal.raw;

import dev.shardleaf.Partitioner;
import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.IndexScratch;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.RowList;

/**
 * Stands in for a user's partitioner in a table that was recovered, until the user opens it with the real one. Such a
 * table can be read, by asking every partition for a key, but not written.
 */
public record MissingPartitioner(String name) implements Partitioner {
    @Override
    public int partitionOf(byte[] key, int offset, int length, int partitions) {
        throw new IllegalStateException(
                "Partitioner '" + name + "' is missing. Open its table with options that have it.");
    }

    /** Returns the partition that has a key, or else a readable one. */
    static int find(RawTable table, RowList rows, int row) {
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
