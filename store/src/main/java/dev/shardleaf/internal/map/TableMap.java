package dev.shardleaf.internal.map;

import dev.shardleaf.Cursor;
import dev.shardleaf.Table;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The rows in a range of a table, as a concurrent map. Each change of a key is one atomic call of the table. */
abstract class TableMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
    final Table<K, V> table;
    final BiFunction<K, V, @Nullable V> getAndPut;
    final Encoding<K> keys;
    final Encoding<V> values;
    final MapRange range;

    TableMap(
            Table<K, V> table,
            BiFunction<K, V, @Nullable V> getAndPut,
            Encoding<K> keys,
            Encoding<V> values,
            MapRange range) {
        this.getAndPut = getAndPut;
        this.table = table;
        this.keys = keys;
        this.values = values;
        this.range = range;
    }

    static IllegalArgumentException outOfRange() {
        return new IllegalArgumentException("The key is outside this view's range. Use the whole map.");
    }

    final Cursor<K, V> scan() {
        return table.scan(range.toRange());
    }

    @Override
    public final int size() {
        long size = 0;
        if (range.isWhole()) {
            size = table.size();
        } else {
            for (Cursor<K, V> row = scan(); row.next(); ) {
                size++;
            }
        }
        return (int) Math.min(size, Integer.MAX_VALUE);
    }

    @Override
    public final boolean isEmpty() {
        return !scan().next();
    }

    @Override
    public final @Nullable V get(Object key) {
        return ifInView(key, table::get);
    }

    @Override
    public final boolean containsKey(Object key) {
        return Objects.equals(ifInView(key, table::containsKey), true);
    }

    @Override
    public final boolean containsValue(Object value) {
        return values().contains(Objects.requireNonNull(value, "value"));
    }

    @Override
    public final @Nullable V put(K key, V value) {
        Objects.requireNonNull(value, "value");
        return getAndPut.apply(checkInView(key), value);
    }

    @Override
    public final @Nullable V putIfAbsent(K key, V value) {
        return table.putIfAbsent(checkInView(key), value);
    }

    @Override
    public final void putAll(Map<? extends K, ? extends V> entries) {
        if (!range.isWhole()) {
            entries.keySet().forEach(this::checkInView);
        }
        table.putAll(entries);
    }

    @Override
    public final @Nullable V remove(Object key) {
        return ifInView(key, found -> getAndUpdate(found, old -> null));
    }

    @Override
    public final boolean remove(Object key, @Nullable Object expected) {
        return replaceIfSame(key, expected, null);
    }

    @Override
    public final @Nullable V replace(K key, V value) {
        Objects.requireNonNull(value, "value");
        return ifInView(key, found -> getAndUpdate(found, old -> old == null ? null : value));
    }

    @Override
    public final boolean replace(K key, V expected, V value) {
        return replaceIfSame(key, Objects.requireNonNull(expected, "expected"), Objects.requireNonNull(value, "value"));
    }

    @Override
    public final void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        Objects.requireNonNull(function, "function");
        for (K key : keySet()) {
            computeIfPresent(key, (same, old) -> Objects.requireNonNull(function.apply(key, old), "value"));
        }
    }

    @Override
    public final @Nullable V compute(
            K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        return table.invoke(checkInView(key), function);
    }

    @Override
    public final @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        V present = get(key); // A hit, the usual case, takes no lock.
        return present != null ? present : compute(key, (same, old) -> old != null ? old : function.apply(key));
    }

    @Override
    public final @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return ifInView(
                key, found -> table.invoke(found, (same, old) -> old == null ? null : function.apply(key, old)));
    }

    @Override
    public final @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(value, "value");
        Objects.requireNonNull(function, "function");
        return compute(key, (same, old) -> old == null ? value : function.apply(old, value));
    }

    @Override
    public final void clear() {
        if (range.isWhole()) {
            table.clear();
        } else {
            table.removeRange(range.toRange());
        }
    }

    @Override
    public final Collection<V> values() {
        return new ValueCollection<>(this);
    }

    @Override
    public final Set<Entry<K, V>> entrySet() {
        return new EntrySet<>(this);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Map<?, ?> that && entrySet().equals(that.entrySet()));
    }

    @Override
    public final int hashCode() {
        return entrySet().hashCode();
    }

    private @Nullable V getAndUpdate(K key, UnaryOperator<@Nullable V> update) {
        var seen = new Object() {
            @Nullable
            V value;
        };
        table.invoke(key, (same, old) -> {
            seen.value = old;
            return update.apply(old);
        });
        return seen.value;
    }

    private boolean replaceIfSame(Object key, @Nullable Object expected, @Nullable V value) {
        Predicate<V> same = values.sameAs(expected);
        V previous = ifInView(key, found -> getAndUpdate(found, old -> old != null && same.test(old) ? value : old));
        return previous != null && same.test(previous);
    }

    /** Makes a call for a key that this view could hold, and otherwise returns null: such a key is simply absent. */
    private <R> @Nullable R ifInView(Object candidate, Function<K, @Nullable R> call) {
        @SuppressWarnings("unchecked") // The codec casts it.
        K key = (K) Objects.requireNonNull(candidate, "key");
        if (!range.isWhole() && !couldHold(key)) {
            return null;
        }
        try {
            return call.apply(key);
        } catch (IllegalArgumentException e) {
            if (couldHold(key)) { // Asked only now, so that the whole map encodes a good key once.
                throw e;
            }
            return null;
        }
    }

    private boolean couldHold(K key) {
        byte[] bytes = keys.ifLegal(key);
        return bytes != null && bytes.length <= table.maxKeyBytes() && range.contains(bytes);
    }

    private K checkInView(K key) {
        Objects.requireNonNull(key, "key");
        if (!range.isWhole() && !range.contains(keys.of(key))) {
            throw outOfRange();
        }
        return key;
    }
}
