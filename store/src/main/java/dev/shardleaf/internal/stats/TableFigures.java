package dev.shardleaf.internal.stats;

import dev.shardleaf.PartitionState;
import dev.shardleaf.TableStats;
import dev.shardleaf.internal.catalog.TableCensus;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;

/** The {@link TableStats} of one moment. Taking them costs by the partition. */
public final class TableFigures extends Figures implements TableStats {
    private final long rows;
    private final Map<PartitionState, Integer> partitions;
    private final SortedMap<Integer, Long> buckets;

    public TableFigures(RawTable table) {
        this(table, new TableCensus(table));
    }

    private TableFigures(RawTable table, TableCensus census) {
        super(table.pageBytes(), census.pagesByKind(), table.meters().read());
        this.rows = census.rows();
        this.partitions = Collections.unmodifiableMap(census.partitions());
        this.buckets = Collections.unmodifiableSortedMap(census.buckets().byLeastRoom(pageBytes));
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public Map<PartitionState, Integer> partitions() {
        return partitions;
    }

    @Override
    public SortedMap<Integer, Long> buckets() {
        return buckets;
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
