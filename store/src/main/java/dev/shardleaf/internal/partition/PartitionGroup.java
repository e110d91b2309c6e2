package dev.shardleaf.internal.partition;

import java.util.List;

/** The partitions that have one number in several tables of a store, for changes that must reach all at once. */
public final class PartitionGroup {
    private final List<LocalPartition> partitions;

    public PartitionGroup(List<RawTable> tables, int number) {
        partitions = tables.stream().map(table -> table.partition(number)).toList();
    }

    public void exclusively(Runnable action) {
        ExclusiveLock.run(partitions, action);
    }

    public void durably(Runnable action) {
        ExclusiveLock.runDurably(partitions, action);
    }
}
