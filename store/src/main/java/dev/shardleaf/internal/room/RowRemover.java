package dev.shardleaf.internal.room;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.write.Condition;
import dev.shardleaf.internal.write.PartitionWriter;
import org.jspecify.annotations.Nullable;

/**
 * Removes rows on the store's own account, because they have expired or must be evicted. They go through the {@link PartitionWriter} as a
 * sorted batch, so hooks and the journal hear of them. That needs no page, and does not wait for a sync. Reusable, for one thread at a time.
 */
final class RowRemover {
    private final SortedRows sorted = new SortedRows();
    private final PartitionWriter writer = new PartitionWriter();

    /**
     * Removes those of the keys whose rows the condition admits, and returns how many. It passes over a key whose index page a writer has
     * reserved. Call it within a {@link Visit}'s step. Only an {@code OWNING} partition loses rows.
     *
     * @param keys removals, in any order
     * @throws StorageException if the disk is full or has failed; nothing was removed
     */
    int remove(LocalPartition partition, RowBuffer keys, Change.Cause cause, @Nullable Condition condition) {
        if (keys.size() == 0 || partition.state() != PartitionState.OWNING) {
            return 0;
        }
        RawTable table = partition.table();
        sorted.sort(keys, null, table.order());
        int count = sorted.distinct().size();
        long journalBytes = table.journalBytes(keys.bytes(), 1);
        table.journal().reserveAtOnce(journalBytes, true);
        try {
            writer.begin(sorted.distinct(), 0, count)
                    .because(cause)
                    .onlyIf(condition)
                    .write(partition, 0, count);
            writer.record(partition, 0, count);
            return (int) writer.changes();
        } finally {
            writer.end();
            sorted.clear();
            table.journal().unreserve(journalBytes);
        }
    }
}
