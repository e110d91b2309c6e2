package dev.shardleaf.internal.catalog;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.freelist.internal.BucketCounts;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Adds up what a table's partitions know about themselves. It reads no page, so it needs no gate. */
public final class TableCensus {
    private final long[] pagesByKind = new long[PageHeader.KINDS];
    private final BucketCounts buckets = new BucketCounts();
    private final Map<PartitionState, Integer> partitions = new EnumMap<>(PartitionState.class);

    private long rows;

    public TableCensus(RawTable table) {
        for (PartitionState state : PartitionState.values()) {
            partitions.put(state, 0);
        }
        List<LocalPartition> used = table.usedPartitions();
        partitions.put(table.initialState(), table.partitionCount() - used.size());
        for (LocalPartition partition : used) {
            LocalPartition.Holding holding = partition.holding();
            partitions.merge(holding.state(), 1, Integer::sum);
            rows += holding.isReadable() ? holding.data().index.size() : 0;
            holding.data().owner.addPagesByKind(pagesByKind);
            buckets.add(holding.data().heap);
        }
    }

    public long[] pagesByKind() {
        return pagesByKind;
    }

    public BucketCounts buckets() {
        return buckets;
    }

    public Map<PartitionState, Integer> partitions() {
        return partitions;
    }

    public long rows() {
        return rows;
    }
}
