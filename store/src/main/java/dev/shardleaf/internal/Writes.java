package dev.shardleaf.internal;

import dev.shardleaf.PartialBatchException;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.read.ReadScope;
import dev.shardleaf.internal.write.RowRule;
import dev.shardleaf.internal.write.WriteScope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's writes: each is encoded into a scope, before any lock is taken, and then goes down the one write path. */
record Writes<K, V>(Schema<K, V> schema) {
    void put(K key, V value, long deadline) {
        try (WriteScope scope = WriteScope.borrow()) {
            schema.addPut(scope.encoder(), key, value, deadline);
            scope.overwrite(schema.table());
        }
    }

    boolean remove(K key) {
        try (WriteScope scope = WriteScope.borrow()) {
            schema.addKey(scope.encoder(), key);
            return scope.overwrite(schema.table()) > scope.expiredRows();
        }
    }

    @Nullable
    V putIfAbsent(K key, V value) {
        return getAndPut(key, value, false);
    }

    /** Returns the key's value, and puts the new one if there was none, or if it is to replace that. */
    @Nullable
    V getAndPut(K key, V value, boolean replace) {
        try (WriteScope scope = WriteScope.borrow();
                ReadScope existing = ReadScope.borrow()) {
            schema.addPut(scope.encoder(), key, value);
            scope.compute(schema.table(), (position, current, next) -> {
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
    boolean compareAndSet(K key, V expected, @Nullable V value) {
        try (WriteScope scope = WriteScope.borrow();
                ReadScope wanted = ReadScope.borrow()) {
            if (value == null) {
                schema.addKey(scope.encoder(), key);
            } else {
                schema.addPut(scope.encoder(), key, value, RowFormat.NEVER);
            }
            wanted.encoder().addValue(schema.valueCodec(), expected);
            boolean[] matched = {false};
            scope.compute(schema.table(), (position, current, next) -> {
                matched[0] = current.size() > 0 && current.sameValue(0, wanted.keys(), 0);
                if (matched[0] && value == null) {
                    next.rows().add(scope.rows(), 0);
                } else if (matched[0]) {
                    next.rows().addPut(scope.rows(), 0, current.deadline(0));
                }
            });
            return matched[0];
        }
    }

    @Nullable
    V invoke(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        try (WriteScope scope = WriteScope.borrow()) {
            Invocation<K, V> rule = new Invocation<>(schema, scope, List.of(key), closure);
            schema.addKey(scope.encoder(), key);
            scope.compute(schema.table(), rule);
            return rule.lastResult;
        }
    }

    void putAll(Map<? extends K, ? extends V> entries) {
        List<K> keys = new ArrayList<>(entries.size());
        batch(keys, scope -> {
            entries.forEach((key, value) -> {
                keys.add(key);
                schema.addPut(scope.encoder(), key, value);
            });
            scope.overwrite(schema.table());
        });
    }

    void removeAll(Collection<? extends K> keysToRemove) {
        List<K> keys = new ArrayList<>(keysToRemove);
        batch(keys, scope -> {
            keys.forEach(key -> schema.addKey(scope.encoder(), key));
            scope.overwrite(schema.table());
        });
    }

    void invokeAll(
            Collection<? extends K> keysToUpdate,
            BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
        List<K> keys = new ArrayList<>(keysToUpdate);
        batch(keys, scope -> {
            Invocation<K, V> rule = new Invocation<>(schema, scope, keys, closure);
            keys.forEach(key -> schema.addKey(scope.encoder(), key));
            scope.compute(schema.table(), rule);
        });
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

    /** Runs a user's closure on decoded values. */
    private static final class Invocation<K, V> implements RowRule {
        private final Schema<K, V> schema;
        private final RowList encodedKeys;
        private final List<K> keys;
        private final BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure;
        private @Nullable V lastResult;

        Invocation(
                Schema<K, V> schema,
                WriteScope scope,
                List<K> keys,
                BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> closure) {
            this.schema = schema;
            this.encodedKeys = scope.rows();
            this.keys = keys;
            this.closure = Objects.requireNonNull(closure, "closure");
        }

        @Override
        public void apply(int position, RowList current, RowEncoder next) {
            V result = closure.apply(keys.get(position), current.size() == 0 ? null : schema.value(current, 0));
            if (result == null) {
                next.rows().addRemoval(encodedKeys, position);
            } else {
                long deadline = current.size() == 0 ? schema.table().defaultDeadline() : current.deadline(0);
                next.addPut(encodedKeys, position, schema.valueCodec(), result, deadline);
            }
            lastResult = result;
        }
    }
}
