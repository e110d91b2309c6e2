package dev.shardleaf.internal;

import dev.shardleaf.Cursor;
import dev.shardleaf.Range;
import dev.shardleaf.Table;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.snapshot.OpenSnapshot;
import dev.shardleaf.internal.snapshot.SnapshotScan;
import dev.shardleaf.internal.snapshot.WriteSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The reads that snapshots and transactions have in common: those of a table, with an overlay. */
public abstract class SnapshotReads {
    final OpenSnapshot snapshot;

    /** What is laid over the snapshot. Only a transaction has any. */
    final Map<RawTable, WriteSet> writes = new HashMap<>();

    SnapshotReads(Catalog catalog, String what, boolean traced) {
        this.snapshot = new OpenSnapshot(catalog, what, traced); // Last, so that a full heap leaves none open.
    }

    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        return readsOf(table).get(key);
    }

    public <K, V> List<@Nullable V> getAll(Table<K, V> table, List<? extends K> keys) {
        return readsOf(table).getAll(keys);
    }

    public <K, V> Cursor<K, V> scan(Table<K, V> table, K from, K to) {
        return scan(table, schemaOf(table).between(from, to));
    }

    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        Schema<K, V> schema = schemaOf(table);
        RawTable raw = schema.table();
        return new TypedCursor<>(schema, new SnapshotScan(snapshot, raw, schema.encode(range), writes.get(raw)));
    }

    final <K, V> Schema<K, V> schemaOf(Table<K, V> table) {
        Schema<K, V> schema = ((TypedTable<K, V>) Objects.requireNonNull(table, "table")).schema;
        snapshot.check(schema.table());
        return schema;
    }

    private <K, V> Reads<K, V> readsOf(Table<K, V> table) {
        Schema<K, V> schema = schemaOf(table);
        WriteSet own = writes.get(schema.table());
        return new Reads<>(schema, own == null ? snapshot : own.indexed());
    }
}
