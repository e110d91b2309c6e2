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
import dev.shardleaf.PartialBatchException;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Range;
import dev.shardleaf.Results;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TableStats;
import dev.shardleaf.TableView;
import dev.shardleaf.Timed;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.catalog.Redefinition;
import dev.shardleaf.internal.changes.ChangeQueue;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.map.MapRange;
import dev.shardleaf.internal.map.RowIterator;
import dev.shardleaf.internal.map.TableMap;
import dev.shardleaf.internal.partition.ChangeFeed;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.ReadScope;
import dev.shardleaf.internal.read.TableScan;
import dev.shardleaf.internal.stats.TableFigures;
import dev.shardleaf.internal.write.RangeRemoval;
import dev.shardleaf.internal.write.RowRule;
import dev.shardleaf.internal.write.WriteScope;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Table}. Each write is encoded into a scope, before any lock is taken, and then goes down the one write path. */
public final class TypedTable<K, V> extends Reads<K, V> implements Table<K, V> {
    TypedTable(Schema<K, V> schema) {
        super(schema, null);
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
    public void changeOptions(UnaryOperator<TableOptions> change) {
        Objects.requireNonNull(change, "change");
        Redefinition.apply(
                table,
                old -> old.changedTo(
                        Objects.requireNonNull(change.apply(old.options()), "The change returned null."),
                        table.expiry().now()));
    }

    @Override
    public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
        Objects.requireNonNull(loader, "loader");
        V value = get(key);
        return value != null ? value : load(key, loader);
    }

    @Override
    public List<@Nullable V> getAll(
            List<? extends K> keys,
            Function<? super Set<K>, ? extends Map<? extends K, ? extends @Nullable V>> loader) {
        Objects.requireNonNull(loader, "loader");
        List<@Nullable V> values = getAll(keys);
        if (values.contains(null)) {
            new ReadThrough<>(schema)
                    .fill(
                            keys,
                            values,
                            (absent, found) -> Objects.requireNonNull(
                                            loader.apply(absent), "The loader returned null. Return an empty map.")
                                    .forEach(found));
        }
        return values;
    }

    @Override
    public int maxKeyBytes() {
        return table.maxKeyBytes();
    }

    @Override
    public Results<V> newResults() {
        table.checkOpen();
        return new TypedResults<>(schema);
    }

    @Override
    public void getAll(List<? extends K> keys, Results<V> results) {
        ((TypedResults<V>) Objects.requireNonNull(results, "results")).fill(this, keys);
    }

    @Override
    public void put(K key, V value) {
        overwrite(key, value, table.defaultDeadline());
    }

    @Override
    public void put(K key, V value, Duration timeToLive) {
        overwrite(key, value, schema.deadlineAfter(timeToLive));
    }

    @Override
    public void put(K key, V value, Instant deadline) {
        overwrite(key, value, schema.deadlineAt(deadline));
    }

    @Override
    public boolean remove(K key) {
        try (WriteScope scope = WriteScope.borrow()) {
            schema.addKey(scope.encoder(), key);
            return scope.overwrite(table) > scope.expiredRows();
        }
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return getAndPut(key, value, false);
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return compareAndSet(key, expected, Objects.requireNonNull(value, "value"));
    }

    @Override
    public boolean remove(K key, V expected) {
        return compareAndSet(key, expected, null);
    }

    @Override
    public @Nullable V invoke(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        try (WriteScope scope = WriteScope.borrow()) {
            return compute(scope, List.of(key), closure);
        }
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        List<K> keys = new ArrayList<>(entries.size());
        batch(keys, scope -> {
            entries.forEach((key, value) -> {
                keys.add(key);
                schema.addPut(scope.encoder(), key, value);
            });
            scope.overwrite(table);
        });
    }

    @Override
    public void removeAll(Collection<? extends K> keysToRemove) {
        List<K> keys = new ArrayList<>(keysToRemove);
        batch(keys, scope -> {
            keys.forEach(key -> schema.addKey(scope.encoder(), key));
            scope.overwrite(table);
        });
    }

    @Override
    public void invokeAll(
            Collection<? extends K> keysToUpdate,
            BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        List<K> keys = new ArrayList<>(keysToUpdate);
        batch(keys, scope -> compute(scope, keys, closure));
    }

    @Override
    public void invokeAllWithDeadline(
            Collection<? extends K> keysToUpdate,
            BiFunction<? super K, @Nullable Timed<V>, @Nullable Timed<V>> closure) {
        Objects.requireNonNull(closure, "closure");
        List<K> keys = new ArrayList<>(keysToUpdate);
        batch(keys, scope -> {
            keys.forEach(key -> schema.addKey(scope.encoder(), key));
            scope.compute(table, (position, current, next) -> {
                Timed<V> old = current.size() == 0 ? null : schema.timed(current, 0);
                Timed<V> result = closure.apply(keys.get(position), old);
                if (result == null) {
                    next.rows().addRemoval(scope.rows(), position);
                } else {
                    long deadline = schema.deadlineAt(result.deadline());
                    next.addPut(scope.rows(), position, schema.valueCodec(), result.value(), deadline);
                }
            });
        });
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
    public Loader<K, V> loader(LoaderOptions options) {
        return new TypedLoader<>(schema, Objects.requireNonNull(options, "options"));
    }

    @Override
    public BulkLoad<K, V> bulkLoad(BulkLoad.OnDuplicate onDuplicate) {
        return new TypedBulkLoad<>(schema, Objects.requireNonNull(onDuplicate, "onDuplicate"));
    }

    @Override
    public Cursor<K, V> scan(K from, K to) {
        return scan(schema.between(from, to));
    }

    @Override
    public Cursor<K, V> scan(Range<K> range) {
        return new TypedCursor<>(schema, TableScan.ofTable(table, RawTable.ANY_STATE, schema.encode(range)));
    }

    @Override
    public Stream<Map.Entry<K, V>> stream(Range<K> range) {
        return RowIterator.stream(this, scan(range));
    }

    @Override
    public TableView<K, V> only(PartitionState state, PartitionState... more) {
        table.checkOpen();
        return new TypedTableView<>(this, schema, EnumSet.of(Objects.requireNonNull(state, "state"), more));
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
        return TableFigures.of(table);
    }

    @Override
    public void clear() {
        table.clear();
    }

    @Override
    public ConcurrentNavigableMap<K, V> asMap() {
        table.checkOpen();
        BiFunction<K, V, @Nullable V> put = (key, value) -> getAndPut(key, value, true);
        return new TableMap<>(this, table, put, schema.keyCodec(), schema.valueCodec(), MapRange.WHOLE);
    }

    @Override
    public Subscription listen(Set<Change.Cause> causes, ChangeListener<K, V> listener) {
        return new ChangeFeed<>(
                        table, schema.keyCodec(), schema.valueCodec(), causes, listener, ChangeQueue.Limits.DEFAULT)
                .start();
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

    private @Nullable V load(K key, Function<? super K, ? extends @Nullable V> loader) {
        List<@Nullable V> values = new ArrayList<>();
        values.add(null);
        new ReadThrough<>(schema).fill(List.of(key), values, (absent, found) -> found.accept(key, loader.apply(key)));
        return values.get(0);
    }

    private void overwrite(K key, V value, long deadline) {
        try (WriteScope scope = WriteScope.borrow()) {
            schema.addPut(scope.encoder(), key, value, deadline);
            scope.overwrite(table);
        }
    }

    /** Returns the key's value, and puts the new one if there was none, or if it is to replace that. */
    private @Nullable V getAndPut(K key, V value, boolean replace) {
        try (WriteScope scope = WriteScope.borrow();
                ReadScope existing = ReadScope.borrow()) {
            schema.addPut(scope.encoder(), key, value);
            scope.compute(table, (position, current, next) -> {
                if (current.size() > 0) {
                    existing.keys().add(current, 0);
                }
                if (current.size() == 0 || replace) {
                    next.rows().add(scope.rows(), 0);
                }
            });
            return existing.keys().size() == 0 ? null : schema.value(existing.keys(), 0);
        }
    }

    /** Puts {@code value}, or removes the key for null, if the key's value is the expected one. The deadline stays. */
    private boolean compareAndSet(K key, V expected, @Nullable V value) {
        try (WriteScope scope = WriteScope.borrow();
                ReadScope wanted = ReadScope.borrow()) {
            if (value == null) {
                schema.addKey(scope.encoder(), key);
            } else {
                schema.addPut(scope.encoder(), key, value, RowFormat.NEVER);
            }
            wanted.encoder().addValue(schema.valueCodec(), expected);
            boolean[] matched = {false};
            scope.compute(table, (position, current, next) -> {
                matched[0] = current.size() > 0 && current.sameValue(0, wanted.keys(), 0);
                if (matched[0] && value == null) {
                    next.rows().add(scope.rows(), 0);
                } else if (matched[0]) {
                    next.rows().addPut(scope.rows(), 0, table.deadlineAfterUse(current.deadline(0)));
                }
            });
            return matched[0];
        }
    }

    /** Runs a batch of these keys, and has whatever it throws say which were applied. */
    private void batch(List<K> keys, Consumer<WriteScope> write) {
        try (WriteScope scope = WriteScope.borrow()) {
            try {
                write.accept(scope);
            } catch (Throwable e) {
                List<K> applied = IntStream.range(0, keys.size())
                        .filter(scope::isApplied)
                        .mapToObj(keys::get)
                        .toList();
                e.addSuppressed(new PartialBatchException(applied, keys.size()));
                throw e;
            }
        }
    }

    /** Runs a user's closure on the decoded value of each key, and returns its last result. */
    private @Nullable V compute(
            WriteScope scope, List<K> keys, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        Objects.requireNonNull(closure, "closure");
        for (int i = 0; i < keys.size(); i++) {
            schema.addKey(scope.encoder(), keys.get(i));
        }
        var rule = new RowRule() {
            @Nullable
            V result;

            @Override
            public void apply(int position, RowList current, RowEncoder next) {
                result = closure.apply(keys.get(position), current.size() == 0 ? null : schema.value(current, 0));
                if (result == null) {
                    next.rows().addRemoval(scope.rows(), position);
                } else {
                    long deadline =
                            current.size() == 0 ? table.defaultDeadline() : table.deadlineAfterUse(current.deadline(0));
                    next.addPut(scope.rows(), position, schema.valueCodec(), result, deadline);
                }
            }
        };
        scope.compute(table, rule);
        return rule.result;
    }

    public boolean isOf(RawTable raw) {
        return table == raw;
    }
}
