package dev.shardleaf.internal.map;

import dev.shardleaf.Codec;
import dev.shardleaf.Cursor;
import dev.shardleaf.Table;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.internal.map.MapRange.Edge;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Adds order to a {@link TableMap}. Each search is the first row of a narrower range, and each view is such a range. */
public final class NavigableTableMap<K, V> extends TableMap<K, V> implements ConcurrentNavigableMap<K, V> {
    private final RawTable raw;

    public NavigableTableMap(
            Table<K, V> table,
            RawTable raw,
            BiFunction<K, V, @Nullable V> getAndPut,
            Codec<K> keyCodec,
            Codec<V> valueCodec) {
        this(table, raw, getAndPut, new Encoding<>(keyCodec), new Encoding<>(valueCodec), MapRange.WHOLE);
    }

    private NavigableTableMap(
            Table<K, V> table,
            RawTable raw,
            BiFunction<K, V, @Nullable V> getAndPut,
            Encoding<K> keys,
            Encoding<V> values,
            MapRange range) {
        super(table, getAndPut, keys, values, range);
        this.raw = raw;
    }

    /** A hash table answers with the order of its scans, because sorted collections ask before they copy a map. */
    @Override
    public Comparator<K> comparator() {
        if (raw.order() == KeyOrder.HASH) {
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
            // Another thread removed the key, and may have put others before it, so search again. Do that once for each
            // key:
            // if its codec encodes it to other bytes than the stored ones, no removal will ever find it.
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

    private ConcurrentNavigableMap<K, V> showing(MapRange other) {
        raw.checkOrdered();
        return new NavigableTableMap<>(table, raw, getAndPut, keys, values, other);
    }

    private long rank(K key) {
        byte[] bytes = keys.of(key);
        return KeyOrder.rankOf(KeyOrder.hashOf(bytes, 0, bytes.length));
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
        Cursor<K, V> row = table.scan(searched.toRange());
        return row.next() ? row.key() : null;
    }

    private @Nullable Entry<K, V> firstEntryIn(MapRange searched) {
        raw.checkOrdered();
        Cursor<K, V> row = table.scan(searched.toRange());
        return row.next() ? new MapEntry<>(row.key(), row.value(), null) : null;
    }
}
