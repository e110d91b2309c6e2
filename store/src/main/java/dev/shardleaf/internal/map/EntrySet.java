package dev.shardleaf.internal.map;

import dev.shardleaf.Cursor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map's entries. Setting the value of one writes it to the table. */
final class EntrySet<K, V> extends MapCollection.OfSet<K, V, Map.Entry<K, V>> {
    EntrySet(TableMap<K, V> map) {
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
