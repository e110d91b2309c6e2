package dev.shardleaf.internal.map;

import dev.shardleaf.Codec;
import dev.shardleaf.Cursor;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Table;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.internal.map.MapRange.Edge;
import dev.shardleaf.internal.partition.RawTable;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows in a range of a table, as a concurrent map. Each change of a key is one atomic call of the table. Each search is the
 * first row of a narrower range, and each view is such a range.
 */
public final class TableMap<K, V> extends AbstractMap<K, V> implements ConcurrentNavigableMap<K, V> {
    final Table<K, V> table;
    final Encoding<V> values;
    final MapRange range;

    private final RawTable raw;
    private final BiFunction<K, V, @Nullable V> getAndPut;
    private final Encoding<K> keys;

    public TableMap(
            Table<K, V> table,
            RawTable raw,
            BiFunction<K, V, @Nullable V> getAndPut,
            Codec<K> keyCodec,
            Codec<V> valueCodec,
            MapRange range) {
        this.table = table;
        this.raw = raw;
        this.getAndPut = getAndPut;
        this.keys = new Encoding<>(keyCodec);
        this.values = new Encoding<>(valueCodec);
        this.range = range;
    }

    Cursor<K, V> scan() {
        return table.scan(range.toRange());
    }

    @Override
    public int size() {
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
    public boolean isEmpty() {
        return firstIn(range, row -> true) == null;
    }

    @Override
    public @Nullable V get(Object key) {
        return ifInView(key, table::get);
    }

    @Override
    public boolean containsKey(Object key) {
        return Objects.equals(ifInView(key, table::containsKey), true);
    }

    @Override
    public boolean containsValue(Object value) {
        return values().contains(Objects.requireNonNull(value, "value"));
    }

    @Override
    public @Nullable V put(K key, V value) {
        Objects.requireNonNull(value, "value");
        return getAndPut.apply(checkInView(key), value);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return table.putIfAbsent(checkInView(key), value);
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        if (!range.isWhole()) {
            entries.keySet().forEach(this::checkInView);
        }
        table.putAll(entries);
    }

    @Override
    public @Nullable V remove(Object key) {
        return ifInView(key, found -> getAndUpdate(found, old -> null));
    }

    @Override
    public boolean remove(Object key, @Nullable Object expected) {
        return replaceIfSame(key, expected, null);
    }

    @Override
    public @Nullable V replace(K key, V value) {
        Objects.requireNonNull(value, "value");
        return ifInView(key, found -> getAndUpdate(found, old -> old == null ? null : value));
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return replaceIfSame(key, Objects.requireNonNull(expected, "expected"), Objects.requireNonNull(value, "value"));
    }

    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        Objects.requireNonNull(function, "function");
        for (K key : keySet()) {
            computeIfPresent(key, (same, old) -> Objects.requireNonNull(function.apply(key, old), "value"));
        }
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        return table.invoke(checkInView(key), function);
    }

    @Override
    public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        V present = get(key); // A hit, the usual case, takes no lock.
        return present != null ? present : compute(key, (same, old) -> old != null ? old : function.apply(key));
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return ifInView(
                key, found -> table.invoke(found, (same, old) -> old == null ? null : function.apply(key, old)));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(value, "value");
        Objects.requireNonNull(function, "function");
        return compute(key, (same, old) -> old == null ? value : function.apply(old, value));
    }

    @Override
    public void clear() {
        if (range.isWhole()) {
            table.clear();
        } else {
            table.removeRange(range.toRange());
        }
    }

    @Override
    public Collection<V> values() {
        return new MapCollection.Values<>(this);
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new MapCollection.Entries<>(this);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Map<?, ?> that && entrySet().equals(that.entrySet()));
    }

    @Override
    public int hashCode() {
        return entrySet().hashCode();
    }

    /** A hash table answers with the order of its scans, because sorted collections ask before they copy a map. */
    @Override
    public Comparator<K> comparator() {
        if (raw.order().isHashed()) {
            return Comparator.<K>comparingInt(table::partitionOf)
                    .thenComparingLong(this::rank)
                    .thenComparing(keys);
        }
        return range.descending() ? keys.reversed() : keys;
    }

    @Override
    public K firstKey() {
        K key = firstKeyIn(range);
        if (key == null) {
            throw new NoSuchElementException("The map is empty. Use firstEntry() or lastEntry(), which return null.");
        }
        return key;
    }

    @Override
    public K lastKey() {
        return descendingMap().firstKey();
    }

    @Override
    public @Nullable Entry<K, V> firstEntry() {
        return firstEntryIn(range);
    }

    @Override
    public @Nullable Entry<K, V> lastEntry() {
        return firstEntryIn(range.reversed());
    }

    @Override
    public @Nullable Entry<K, V> pollFirstEntry() {
        raw.checkOrdered();
        Set<K> missed = new TreeSet<>(keys);
        for (Cursor<K, V> row = scan(); row.next(); ) {
            K key = row.key();
            V value = remove(key);
            if (value != null) {
                return new MapEntry<>(key, value, null);
            }
            // Another thread removed the key, and may have put others before it, so search again. Do that once for
            // each key: if its codec encodes it to other bytes than the stored ones, no removal will ever find it.
            if (missed.add(key)) {
                row = scan();
            }
        }
        return null;
    }

    @Override
    public @Nullable Entry<K, V> pollLastEntry() {
        return descendingMap().pollFirstEntry();
    }

    @Override
    public @Nullable Entry<K, V> lowerEntry(K key) {
        return firstEntryIn(before(key, false));
    }

    @Override
    public @Nullable K lowerKey(K key) {
        return firstKeyIn(before(key, false));
    }

    @Override
    public @Nullable Entry<K, V> floorEntry(K key) {
        return firstEntryIn(before(key, true));
    }

    @Override
    public @Nullable K floorKey(K key) {
        return firstKeyIn(before(key, true));
    }

    @Override
    public @Nullable Entry<K, V> ceilingEntry(K key) {
        return firstEntryIn(after(key, true));
    }

    @Override
    public @Nullable K ceilingKey(K key) {
        return firstKeyIn(after(key, true));
    }

    @Override
    public @Nullable Entry<K, V> higherEntry(K key) {
        return firstEntryIn(after(key, false));
    }

    @Override
    public @Nullable K higherKey(K key) {
        return firstKeyIn(after(key, false));
    }

    @Override
    public ConcurrentNavigableMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
        raw.checkOrdered();
        if (comparator().compare(from, to) > 0) {
            throw new IllegalArgumentException("The view's first key comes after its last. Swap them.");
        }
        return showing(range.startingAt(edgeWithin(from, fromInclusive)).endingAt(edgeWithin(to, toInclusive)));
    }

    @Override
    public ConcurrentNavigableMap<K, V> subMap(K from, K to) {
        return subMap(from, true, to, false);
    }

    @Override
    public ConcurrentNavigableMap<K, V> headMap(K to, boolean inclusive) {
        return showing(range.endingAt(edgeWithin(to, inclusive)));
    }

    @Override
    public ConcurrentNavigableMap<K, V> headMap(K to) {
        return headMap(to, false);
    }

    @Override
    public ConcurrentNavigableMap<K, V> tailMap(K from, boolean inclusive) {
        return showing(range.startingAt(edgeWithin(from, inclusive)));
    }

    @Override
    public ConcurrentNavigableMap<K, V> tailMap(K from) {
        return tailMap(from, true);
    }

    @Override
    public ConcurrentNavigableMap<K, V> descendingMap() {
        return showing(range.reversed());
    }

    @Override
    public NavigableSet<K> keySet() {
        return new KeySet<>(this);
    }

    @Override
    public NavigableSet<K> navigableKeySet() {
        return keySet();
    }

    @Override
    public NavigableSet<K> descendingKeySet() {
        return descendingMap().keySet();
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

    private ConcurrentNavigableMap<K, V> showing(MapRange other) {
        raw.checkOrdered();
        return new TableMap<>(table, raw, getAndPut, keys.codec(), values.codec(), other);
    }

    private long rank(K key) {
        byte[] bytes = keys.of(key);
        return KeyOrder.rankOf(raw.order().hashOf(bytes, 0, bytes.length));
    }

    private MapRange after(K key, boolean inclusive) {
        return range.startingAt(edge(key, inclusive));
    }

    private MapRange before(K key, boolean inclusive) {
        return range.reversed().startingAt(edge(key, inclusive));
    }

    private Edge edge(K key, boolean inclusive) {
        return new Edge(keys.of(Objects.requireNonNull(key, "key")), inclusive);
    }

    private Edge edgeWithin(K key, boolean inclusive) {
        Edge edge = edge(key, inclusive);
        if (!range.admits(edge)) {
            throw outOfRange();
        }
        return edge;
    }

    private @Nullable K firstKeyIn(MapRange searched) {
        raw.checkOrdered();
        return firstIn(searched, Cursor::key);
    }

    private @Nullable Entry<K, V> firstEntryIn(MapRange searched) {
        raw.checkOrdered();
        return firstIn(searched, row -> new MapEntry<>(row.key(), row.value(), null));
    }

    /** A search has shown its caller nothing yet, so it starts again without a partition that is dropped under it. */
    private <R> @Nullable R firstIn(MapRange searched, Function<Cursor<K, V>, R> reader) {
        while (true) {
            try (Cursor<K, V> row = table.scan(searched.toRange())) {
                try {
                    if (!row.next()) {
                        return null;
                    }
                } catch (PartitionStateException droppedMeanwhile) {
                    continue;
                }
                return reader.apply(row);
            }
        }
    }

    private static IllegalArgumentException outOfRange() {
        return new IllegalArgumentException("The key is outside this view's range. Use the whole map.");
    }
}
