package dev.shardleaf.internal.map;

import dev.shardleaf.Cursor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A map's values, in the order of their keys. */
final class ValueCollection<K, V> extends MapCollection<K, V, V> {
    ValueCollection(TableMap<K, V> map) {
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
