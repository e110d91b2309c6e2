package dev.shardleaf.internal.stats;

import dev.shardleaf.PageKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.TableStats;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.freelist.internal.BucketCounts;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.meters.Meters;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/** The {@link TableStats} of one moment. Taking them costs by the partition. */
public record TableFigures(
        int pageBytes,
        long usedBytes,
        Map<PageKind, Long> pages,
        long hits,
        long misses,
        long expirations,
        long evictions,
        long rowsReceived,
        long rowsRolledBack,
        long rows,
        Map<PartitionState, Integer> partitions,
        SortedMap<Integer, Long> buckets)
        implements TableStats {

    /** Adds up what a table's partitions know about themselves. It reads no page, so it needs no gate. */
    public static TableFigures of(RawTable table) {
        long[] pagesByKind = new long[PageHeader.KINDS];
        BucketCounts buckets = new BucketCounts();
        Map<PartitionState, Integer> partitions = new EnumMap<>(PartitionState.class);
        long rows = 0;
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
        Meters meters = table.meters();
        return new TableFigures(
                table.pageBytes(),
                Arrays.stream(pagesByKind).sum() * table.pageBytes(),
                PageKinds.count(pagesByKind),
                meters.sum(Count.HITS),
                meters.sum(Count.MISSES),
                meters.sum(Count.EXPIRATIONS),
                meters.sum(Count.EVICTIONS),
                meters.sum(Count.ROWS_RECEIVED),
                meters.sum(Count.ROWS_ROLLED_BACK),
                rows,
                Collections.unmodifiableMap(partitions),
                Collections.unmodifiableSortedMap(buckets.byLeastRoom(table.pageBytes())));
    }

    @Override
    public double fill() {
        long filedPages = 0;
        long roomBytes = 0;
        for (Map.Entry<Integer, Long> bucket : buckets.entrySet()) {
            filedPages += bucket.getValue();
            roomBytes += bucket.getKey() * bucket.getValue();
        }
        return filedPages == 0 ? 0 : 1 - (double) roomBytes / (filedPages * pageBytes);
    }

    @Override
    public String toString() {
        return "TableStats" + Getters.values(TableStats.class, this);
    }
}
