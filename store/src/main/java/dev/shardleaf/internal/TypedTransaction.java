package dev.shardleaf.internal;

import dev.shardleaf.ConflictException;
import dev.shardleaf.Table;
import dev.shardleaf.Transaction;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.OneThread;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.Overlay;
import dev.shardleaf.internal.read.RowStream;
import dev.shardleaf.internal.snapshot.OpenSnapshot;
import dev.shardleaf.internal.snapshot.TransactionCommit;
import dev.shardleaf.internal.snapshot.TransactionScan;
import dev.shardleaf.internal.snapshot.WriteSet;
import dev.shardleaf.internal.write.AtomicWrite;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A {@link Transaction}: encodes its writes into a set for each table, and lays those over its reads. */
public final class TypedTransaction extends SnapshotReads implements Transaction {
    private static final int MAX_KEY_CHARS = 200;
    private static final int MAX_BYTES = Math.min(AtomicWrite.MAX_BYTES, RowBuffer.MAX_BATCH_BYTES);

    private final OneThread user = new OneThread("transaction");
    private final Map<RawTable, WriteSet> writes = new HashMap<>();

    /** The codecs of the written tables, to decode the key that a conflict names. */
    private final Map<RawTable, Schema<?, ?>> schemas = new HashMap<>();

    private long writtenBytes;

    TypedTransaction(Catalog catalog) {
        super(OpenSnapshot.open(catalog, "transaction", false));
    }

    @Override
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        try (var claim = user.claim()) {
            return super.get(table, key);
        }
    }

    @Override
    public <K, V> List<@Nullable V> getAll(Table<K, V> table, List<? extends K> keys) {
        try (var claim = user.claim()) {
            return super.getAll(table, keys);
        }
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        Schema<K, V> schema = schemaOf(table);
        write(schema, encoder -> schema.addPut(encoder, key, value));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Duration timeToLive) {
        Schema<K, V> schema = schemaOf(table);
        write(schema, encoder -> schema.addPut(encoder, key, value, schema.deadlineAfter(timeToLive)));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Instant deadline) {
        Schema<K, V> schema = schemaOf(table);
        write(schema, encoder -> schema.addPut(encoder, key, value, schema.deadlineAt(deadline)));
    }

    @Override
    public <K, V> void putAll(Table<K, V> table, Map<? extends K, ? extends V> entries) {
        Schema<K, V> schema = schemaOf(table);
        write(
                schema,
                encoder -> entries.forEach((key, value) -> {
                    schema.addPut(encoder, key, value);
                    checkSize(encoder.rows().bytes());
                }));
    }

    @Override
    public <K, V> boolean remove(Table<K, V> table, K key) {
        boolean present = get(table, key) != null;
        removeAll(table, List.of(key));
        return present;
    }

    @Override
    public <K, V> void removeAll(Table<K, V> table, Collection<? extends K> keys) {
        Schema<K, V> schema = schemaOf(table);
        write(
                schema,
                encoder -> keys.forEach(key -> {
                    schema.addKey(encoder, key);
                    checkSize(encoder.rows().bytes());
                }));
    }

    @Override
    public void commit() {
        Closures.refuseIfInside();
        try (var claim = user.claim()) {
            try {
                snapshot.checkOpen();
                writes.values().removeIf(set -> set.rows().size() == 0);
                TransactionCommit.run(snapshot, writes);
            } catch (TransactionCommit.Conflict conflict) {
                throw explain(conflict);
            } finally {
                end();
            }
        }
    }

    @Override
    public void close() {
        try (var claim = user.claim()) {
            end();
        }
    }

    boolean hasEnded() {
        return snapshot.isClosed();
    }

    @Override
    RowStream rowsOf(RawTable table, KeyRange range) {
        try (var claim = user.claim()) {
            WriteSet set = writes.get(table);
            return set == null ? super.rowsOf(table, range) : new TransactionScan(snapshot, table, range, set);
        }
    }

    @Override
    Overlay overlayOf(RawTable table) {
        WriteSet set = writes.get(table);
        return set == null ? snapshot : set.over(snapshot);
    }

    /** Keeps all the rows that {@code encode} appends, or none. */
    private void write(Schema<?, ?> schema, Consumer<RowEncoder> encode) {
        try (var claim = user.claim()) {
            schema.table().checkOpen();
            WriteSet set = writes.get(schema.table());
            if (set == null) {
                set = new WriteSet();
                writes.put(schema.table(), set);
                schemas.put(schema.table(), schema);
            }
            RowBuffer rows = set.rows();
            writtenBytes -= rows.bytes();
            set.sweepIfDue();
            int rowsBefore = rows.size();
            try {
                encode.accept(set.encoder());
                checkSize(rows.bytes());
            } catch (Throwable e) {
                rows.truncate(rowsBefore);
                throw e;
            } finally {
                writtenBytes += rows.bytes();
            }
        }
    }

    /** During a write, {@link #writtenBytes} leaves out the table that is being written. */
    private void checkSize(int tableBytes) {
        if (writtenBytes + tableBytes > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "The transaction's writes would be %,d bytes, and the limit is %,d. Split it, or use a bulk load."
                            .formatted(writtenBytes + tableBytes, MAX_BYTES));
        }
    }

    private void end() {
        snapshot.close();
        writes.clear();
    }

    private ConflictException explain(TransactionCommit.Conflict conflict) {
        Object key = Objects.requireNonNull(schemas.get(conflict.table)).key(conflict.key, 0);
        String text = key instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : String.valueOf(key);
        String message = "Key %s of table '%s' %s after this transaction began. Nothing was written. Run it again."
                .formatted(
                        text.length() > MAX_KEY_CHARS ? text.substring(0, MAX_KEY_CHARS) + "..." : text,
                        conflict.table.name(),
                        conflict.getMessage());
        return new ConflictException(message, conflict.table.name(), key);
    }
}
