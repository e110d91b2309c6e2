package dev.shardleaf.internal.map;

import dev.shardleaf.Cursor;
import java.nio.ByteBuffer;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A map's keys, values or entries: one element for each row. */
abstract class MapCollection<K, V, T> extends AbstractCollection<T> {
    final TableMap<K, V> map;

    MapCollection(TableMap<K, V> map) {
        this.map = map;
    }

    abstract T read(Cursor<K, V> row);

    /** Removes the cursor's row, unless its element has changed since the cursor read it. */
    boolean removeIfUnchanged(Cursor<K, V> row) {
        return map.remove(row.key(), row.value());
    }

    @Override
    public final RowIterator<K, V, T> iterator() {
        return new RowIterator<>(map.table, map.range.toRange(), this::read);
    }

    @Override
    public final Spliterator<T> spliterator() {
        return iterator().toSpliterator(this instanceof Set ? Spliterator.DISTINCT : 0);
    }

    @Override
    public final int size() {
        return map.size();
    }

    @Override
    public final boolean isEmpty() {
        return map.isEmpty();
    }

    @Override
    public final void clear() {
        map.clear();
    }

    @Override
    public final boolean removeIf(Predicate<? super T> filter) {
        Objects.requireNonNull(filter, "filter");
        boolean changed = false;
        for (Cursor<K, V> row = map.scan(); row.next(); ) {
            changed |= filter.test(read(row)) && removeIfUnchanged(row);
        }
        return changed;
    }

    @Override
    public boolean removeAll(Collection<?> unwanted) {
        return removeIf(memberOf(unwanted));
    }

    @Override
    public final boolean retainAll(Collection<?> wanted) {
        return removeIf(memberOf(wanted).negate());
    }

    /** Most collections compare arrays by identity, and so would hold none of ours: retainAll would empty the table. */
    private static Predicate<Object> memberOf(Collection<?> collection) {
        Set<Object> byContent = new HashSet<>();
        for (Object element : collection) {
            if (element instanceof byte[] bytes) {
                byContent.add(ByteBuffer.wrap(bytes));
            } else if (element instanceof Map.Entry<?, ?> entry && holdsArray(entry)) {
                byContent.add(new MapEntry<>(entry.getKey(), entry.getValue(), null));
            }
        }
        return element -> byContent.contains(element instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : element)
                || collection.contains(element);
    }

    private static boolean holdsArray(Map.Entry<?, ?> entry) {
        return entry.getKey() != null
                && entry.getValue() != null
                && (entry.getKey() instanceof byte[] || entry.getValue() instanceof byte[]);
    }

    /** A view whose elements are distinct, and can be looked up. */
    abstract static class OfSet<K, V, T> extends MapCollection<K, V, T> implements Set<T> {
        OfSet(TableMap<K, V> map) {
            super(map);
        }

        @Override
        public final boolean removeAll(Collection<?> unwanted) {
            boolean changed = false;
            for (Object element : unwanted) {
                changed |= element != null && remove(element);
            }
            return changed;
        }

        @Override
        public final boolean equals(@Nullable Object other) {
            try {
                return other == this || (other instanceof Set<?> that && size() == that.size() && containsAll(that));
            } catch (ClassCastException | NullPointerException foreignElement) {
                return false;
            }
        }

        @Override
        public final int hashCode() {
            return stream().mapToInt(MapEntry::hash).sum();
        }
    }

    /** A map's entries. Setting the value of one writes it to the table. */
    static final class Entries<K, V> extends OfSet<K, V, Map.Entry<K, V>> {
        Entries(TableMap<K, V> map) {
            super(map);
        }

        @Override
        Map.Entry<K, V> read(Cursor<K, V> row) {
            return new MapEntry<>(row.key(), row.value(), map);
        }

        @Override
        public boolean contains(@Nullable Object element) {
            if (!(element instanceof Map.Entry<?, ?> entry) || entry.getKey() == null) {
                return false;
            }
            V value = map.get(entry.getKey());
            return value != null && map.values.sameAs(entry.getValue()).test(value);
        }

        @Override
        public boolean remove(@Nullable Object element) {
            return element instanceof Map.Entry<?, ?> entry
                    && entry.getKey() != null
                    && map.remove(entry.getKey(), entry.getValue());
        }
    }

    /** A map's values, in the order of their keys. */
    static final class Values<K, V> extends MapCollection<K, V, V> {
        Values(TableMap<K, V> map) {
            super(map);
        }

        @Override
        V read(Cursor<K, V> row) {
            return row.value();
        }

        @Override
        public boolean contains(@Nullable Object value) {
            return stream().anyMatch(map.values.sameAs(value));
        }

        @Override
        public boolean remove(@Nullable Object value) {
            Predicate<V> wanted = map.values.sameAs(value);
            for (Cursor<K, V> row = map.scan(); row.next(); ) {
                if (wanted.test(row.value()) && removeIfUnchanged(row)) {
                    return true;
                }
            }
            return false;
        }
    }
}
