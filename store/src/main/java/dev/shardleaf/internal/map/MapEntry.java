package dev.shardleaf.internal.map;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key and the value that it had. Byte arrays are fresh copies each time, so they count by their content. */
final class MapEntry<K, V> implements Map.Entry<K, V> {
    private final @Nullable Map<K, V> writeThrough;
    private final K key;
    private V value;

    MapEntry(K key, V value, @Nullable Map<K, V> writeThrough) {
        this.key = key;
        this.value = value;
        this.writeThrough = writeThrough;
    }

    static int hash(Object keyOrValue) {
        return keyOrValue instanceof byte[] bytes ? Arrays.hashCode(bytes) : keyOrValue.hashCode();
    }

    @Override
    public K getKey() {
        return key;
    }

    @Override
    public V getValue() {
        return value;
    }

    @Override
    public V setValue(V newValue) {
        if (writeThrough == null) {
            throw new UnsupportedOperationException("This entry is a copy. Put the value into the table instead.");
        }
        writeThrough.put(key, newValue);
        V old = value;
        value = newValue;
        return old;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Map.Entry<?, ?> that
                && Objects.deepEquals(key, that.getKey())
                && Objects.deepEquals(value, that.getValue());
    }

    @Override
    public int hashCode() {
        return hash(key) ^ hash(value);
    }

    @Override
    public String toString() {
        return key + "=" + value;
    }
}
