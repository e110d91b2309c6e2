package dev.shardleaf.internal;

import dev.shardleaf.Cursor;
import dev.shardleaf.Range;
import dev.shardleaf.Table;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.RowStream;
import dev.shardleaf.internal.snapshot.OpenSnapshot;
import dev.shardleaf.internal.snapshot.ViewReader;
import dev.shardleaf.internal.snapshot.SnapshotScan;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The reads of snapshots and transactions. Rows are decoded after they have been copied, outside every gate. */
public abstract class SnapshotReads {
    final OpenSnapshot snapshot;

    SnapshotReads(OpenSnapshot snapshot) {
        this.snapshot = snapshot;
    }

    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        Schema<K, V> schema = schemaOf(table);
        try (ViewReader reader = ViewReader.borrow()) {
            schema.addKey(reader.encoder(), key);
            reader.find(snapshot, schema.table());
            return valueOf(schema, reader, 0);
        }
    }

    public <K, V> List<@Nullable V> getAll(Table<K, V> table, List<? extends K> keys) {
        Schema<K, V> schema = schemaOf(table);
        List<@Nullable V> values = new ArrayList<>(keys.size());
        try (ViewReader reader = ViewReader.borrow()) {
            for (Iterator<? extends K> rest = keys.iterator();
                    rest.hasNext() || reader.keys().size() > 0; ) {
                while (rest.hasNext() && reader.keys().size() < IndexProbes.LANES) {
                    schema.addKey(reader.encoder(), rest.next());
                }
                int answered = reader.find(snapshot, schema.table());
                for (int key = 0; key < answered; key++) {
                    values.add(valueOf(schema, reader, key));
                }
                reader.keys().removeIf(key -> key < answered);
            }
        }
        return values;
    }

    public <K, V> Cursor<K, V> scan(Table<K, V> table) {
        return scan(table, Range.all());
    }

    public <K, V> Cursor<K, V> scan(Table<K, V> table, K from, K to) {
        return scan(table, schemaOf(table).between(from, to));
    }

    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        Schema<K, V> schema = schemaOf(table);
        return new TypedCursor<>(schema, rowsOf(schema.table(), schema.encode(range)));
    }

    RowStream rowsOf(RawTable table, KeyRange range) {
        return new SnapshotScan(snapshot, table, range);
    }

    /** Decodes the answer to one of the keys that were just looked up. */
    <K, V> @Nullable V valueOf(Schema<K, V> schema, ViewReader reader, int key) {
        int row = reader.foundRow(key);
        return row == ViewReader.ABSENT ? null : schema.value(reader.found(), row);
    }

    final <K, V> Schema<K, V> schemaOf(Table<K, V> table) {
        Schema<K, V> schema = ((TypedTable<K, V>) Objects.requireNonNull(table, "table")).schema();
        snapshot.check(schema.table());
        return schema;
    }
}
