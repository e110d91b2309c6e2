package dev.shardleaf.internal.map;

import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key and the value that it had. Byte arrays are fresh copies each time, so they count by their content. */
final class MapEntry<K, V> extends AbstractMap.SimpleEntry<K, V> {
    private static final long serialVersionUID = 1;

    private final transient @Nullable Map<K, V> writeThrough;

    MapEntry(K key, V value, @Nullable Map<K, V> writeThrough) {
        super(key, value);
        this.writeThrough = writeThrough;
    }

    static int hash(Object keyOrValue) {
        return keyOrValue instanceof byte[] bytes ? Arrays.hashCode(bytes) : keyOrValue.hashCode();
    }

    @Override
    public V setValue(V newValue) {
        if (writeThrough == null) {
            throw new UnsupportedOperationException("This entry is a copy. Put the value into the table instead.");
        }
        writeThrough.put(getKey(), newValue);
        return super.setValue(newValue);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Map.Entry<?, ?> that
                && Objects.deepEquals(getKey(), that.getKey())
                && Objects.deepEquals(getValue(), that.getValue());
    }

    @Override
    public int hashCode() {
        return hash(getKey()) ^ hash(getValue());
    }
}
