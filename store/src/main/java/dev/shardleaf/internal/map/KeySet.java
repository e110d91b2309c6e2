package dev.shardleaf.internal.map;

import dev.shardleaf.Cursor;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** A map's keys. */
final class KeySet<K, V> extends MapCollection.OfSet<K, V, K> implements NavigableSet<K> {
    private final NavigableMap<K, V> navigable;

    KeySet(NavigableTableMap<K, V> map) {
        super(map);
        this.navigable = map;
    }

    @Override
    K read(Cursor<K, V> row) {
        return row.key();
    }

    @Override
    boolean removeIfUnchanged(Cursor<K, V> row) {
        return map.table.remove(row.key());
    }

    @Override
    public boolean contains(Object key) {
        return map.containsKey(key);
    }

    @Override
    public boolean remove(Object key) {
        return map.remove(key) != null;
    }

    @Override
    public Comparator<? super K> comparator() {
        return navigable.comparator();
    }

    @Override
    public K first() {
        return navigable.firstKey();
    }

    @Override
    public K last() {
        return navigable.lastKey();
    }

    @Override
    public @Nullable K lower(K key) {
        return navigable.lowerKey(key);
    }

    @Override
    public @Nullable K floor(K key) {
        return navigable.floorKey(key);
    }

    @Override
    public @Nullable K ceiling(K key) {
        return navigable.ceilingKey(key);
    }

    @Override
    public @Nullable K higher(K key) {
        return navigable.higherKey(key);
    }

    @Override
    public @Nullable K pollFirst() {
        return keyOf(navigable.pollFirstEntry());
    }

    @Override
    public @Nullable K pollLast() {
        return keyOf(navigable.pollLastEntry());
    }

    @Override
    public NavigableSet<K> descendingSet() {
        return navigable.descendingKeySet();
    }

    @Override
    public Iterator<K> descendingIterator() {
        return descendingSet().iterator();
    }

    @Override
    public NavigableSet<K> subSet(K from, boolean fromInclusive, K to, boolean toInclusive) {
        return navigable.subMap(from, fromInclusive, to, toInclusive).navigableKeySet();
    }

    @Override
    public NavigableSet<K> subSet(K from, K to) {
        return subSet(from, true, to, false);
    }

    @Override
    public NavigableSet<K> headSet(K to, boolean inclusive) {
        return navigable.headMap(to, inclusive).navigableKeySet();
    }

    @Override
    public NavigableSet<K> headSet(K to) {
        return headSet(to, false);
    }

    @Override
    public NavigableSet<K> tailSet(K from, boolean inclusive) {
        return navigable.tailMap(from, inclusive).navigableKeySet();
    }

    @Override
    public NavigableSet<K> tailSet(K from) {
        return tailSet(from, true);
    }

    private @Nullable K keyOf(Map.@Nullable Entry<K, V> entry) {
        return entry == null ? null : entry.getKey();
    }
}
