package dev.shardleaf.internal;

import dev.shardleaf.Appender;
import dev.shardleaf.AppenderOptions;
import dev.shardleaf.Batch;
import dev.shardleaf.BulkLoad;
import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.Cursor;
import dev.shardleaf.Loader;
import dev.shardleaf.LoaderOptions;
import dev.shardleaf.Partition;
import dev.shardleaf.Range;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TableStats;
import dev.shardleaf.Timed;
import dev.shardleaf.internal.changes.Backpressure;
import dev.shardleaf.internal.map.NavigableTableMap;
import dev.shardleaf.internal.map.RowIterator;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.TableScan;
import dev.shardleaf.internal.stats.TableFigures;
import dev.shardleaf.internal.write.RangeRemoval;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Table}: hands each call to the class that has its job. */
public final class TypedTable<K, V> implements Table<K, V> {
    private final Schema<K, V> schema;
    private final RawTable table;
    private final Reads<K, V> reads;
    private final Writes<K, V> writes;

    TypedTable(Schema<K, V> schema) {
        this.schema = schema;
        this.table = schema.table();
        this.reads = new Reads<>(schema, null);
        this.writes = new Writes<>(schema);
    }

    @Override
    public String name() {
        return table.name();
    }

    @Override
    public TableOptions options() {
        return table.definition().options();
    }

    @Override
    public int maxKeyBytes() {
        return table.maxKeyBytes();
    }

    @Override
    public @Nullable V get(K key) {
        return reads.get(key);
    }

    @Override
    public int get(K key, ByteBuffer target) {
        return reads.get(key, target);
    }

    @Override
    public @Nullable Timed<V> getWithDeadline(K key) {
        return reads.getWithDeadline(key);
    }

    @Override
    public boolean containsKey(K key) {
        return reads.containsKey(key);
    }

    @Override
    public List<@Nullable V> getAll(List<? extends K> keys) {
        table.checkOpen();
        return reads.getAll(keys);
    }

    @Override
    public void put(K key, V value) {
        writes.put(key, value, table.defaultDeadline());
    }

    @Override
    public void put(K key, V value, Duration timeToLive) {
        writes.put(key, value, schema.deadlineAfter(timeToLive));
    }

    @Override
    public void put(K key, V value, Instant deadline) {
        writes.put(key, value, schema.deadlineAt(deadline));
    }

    @Override
    public boolean remove(K key) {
        return writes.remove(key);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return writes.putIfAbsent(key, value);
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return writes.compareAndSet(key, expected, Objects.requireNonNull(value, "value"));
    }

    @Override
    public boolean remove(K key, V expected) {
        return writes.compareAndSet(key, expected, null);
    }

    @Override
    public @Nullable V invoke(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        return writes.invoke(key, closure);
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        writes.putAll(entries);
    }

    @Override
    public void removeAll(Collection<? extends K> keys) {
        writes.removeAll(keys);
    }

    @Override
    public void invokeAll(
            Collection<? extends K> keys, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        writes.invokeAll(keys, closure);
    }

    @Override
    public long append(V value) {
        try (Appender<V> appender = appender(TypedAppender.NO_RESERVATION)) {
            return appender.append(value);
        }
    }

    @Override
    public long[] appendAll(List<? extends V> values) {
        try (Appender<V> appender = appender(TypedAppender.NO_RESERVATION)) {
            return appender.appendAll(values);
        }
    }

    @Override
    public Appender<V> appender() {
        return appender(AppenderOptions.defaults());
    }

    @Override
    public Appender<V> appender(AppenderOptions options) {
        return new TypedAppender<>(schema, Objects.requireNonNull(options, "options"));
    }

    @Override
    public Batch<K, V> newBatch() {
        table.checkOpen();
        return new TypedBatch<>(schema);
    }

    @Override
    public void write(Batch<K, V> batch) {
        ((TypedBatch<K, V>) Objects.requireNonNull(batch, "batch")).writeTo(table);
    }

    @Override
    public Loader<K, V> loader() {
        return loader(LoaderOptions.defaults());
    }

    @Override
    public Loader<K, V> loader(LoaderOptions options) {
        return new TypedLoader<>(schema, Objects.requireNonNull(options, "options"));
    }

    @Override
    public BulkLoad<K, V> bulkLoad(BulkLoad.OnDuplicate onDuplicate) {
        return new TypedBulkLoad<>(schema, Objects.requireNonNull(onDuplicate, "onDuplicate"));
    }

    @Override
    public Cursor<K, V> scan() {
        return scan(Range.all());
    }

    @Override
    public Cursor<K, V> scan(K from, K to) {
        return scan(schema.between(from, to));
    }

    @Override
    public Cursor<K, V> scan(Range<K> range) {
        return new TypedCursor<>(schema, TableScan.ofTable(table, schema.encode(range)));
    }

    @Override
    public Stream<Map.Entry<K, V>> stream() {
        return stream(Range.all());
    }

    @Override
    public Stream<Map.Entry<K, V>> stream(Range<K> range) {
        return RowIterator.stream(this, range);
    }

    @Override
    public long removeRange(Range<K> range) {
        return RangeRemoval.run(table, schema.encode(range));
    }

    @Override
    public long size() {
        return table.size();
    }

    @Override
    public TableStats stats() {
        table.checkOpen();
        return new TableFigures(table);
    }

    @Override
    public void clear() {
        table.clear();
    }

    @Override
    public ConcurrentNavigableMap<K, V> asMap() {
        table.checkOpen();
        return new NavigableTableMap<>(
                this,
                table,
                (key, value) -> writes.getAndPut(key, value, true),
                schema.keyCodec(),
                schema.valueCodec());
    }

    @Override
    public Subscription listen(ChangeListener<K, V> listener) {
        return listen(EnumSet.allOf(Change.Cause.class), listener);
    }

    @Override
    public Subscription listen(Set<Change.Cause> causes, ChangeListener<K, V> listener) {
        return new TypedSubscription<>(schema, causes, listener, Backpressure.Limits.DEFAULT);
    }

    @Override
    public int partitionOf(K key) {
        table.checkCanPlaceKeys();
        return reads.partitionOf(key);
    }

    @Override
    public Partition<K, V> partition(int number) {
        table.checkOpen();
        if (number < 0 || number >= table.partitionCount()) {
            throw new IllegalArgumentException("Table '%s' has no partition %d. Use one from 0 to %d."
                    .formatted(name(), number, table.partitionCount() - 1));
        }
        return new TypedPartition<>(schema, number);
    }

    @Override
    public String toString() {
        return "table '" + name() + "'";
    }

    Schema<K, V> schema() {
        return schema;
    }
}
