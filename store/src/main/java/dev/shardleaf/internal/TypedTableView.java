package dev.shardleaf.internal;

import dev.shardleaf.Cursor;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Range;
import dev.shardleaf.Table;
import dev.shardleaf.TableView;
import dev.shardleaf.internal.map.RowIterator;
import dev.shardleaf.internal.read.TableScan;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A {@link TableView}. */
public final class TypedTableView<K, V> implements TableView<K, V> {
    private final Table<K, V> table;
    private final Schema<K, V> schema;
    private final Set<PartitionState> states;

    TypedTableView(Table<K, V> table, Schema<K, V> schema, Set<PartitionState> states) {
        if (states.contains(PartitionState.MOVING) || states.contains(PartitionState.EVICTED)) {
            throw new IllegalArgumentException(
                    "A MOVING or EVICTED partition cannot be read. Choose among OWNING, BACKUP and RENTING.");
        }
        this.table = table;
        this.schema = schema;
        this.states = states;
    }

    @Override
    public Cursor<K, V> scan(K from, K to) {
        return scan(schema.between(from, to));
    }

    @Override
    public Cursor<K, V> scan(Range<K> range) {
        return new TypedCursor<>(schema, TableScan.ofTable(schema.table(), states, schema.encode(range)));
    }

    @Override
    public Stream<Map.Entry<K, V>> stream(Range<K> range) {
        return RowIterator.stream(table, scan(range));
    }

    @Override
    public long size() {
        return schema.table().size(states);
    }

    @Override
    public String toString() {
        return "the " + states + " partitions of table '" + table.name() + "'";
    }
}
