package dev.shardleaf.jcache;

import javax.cache.Cache;

/**
 * A key and its value, as an iterator or a writer gets them.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public final class ShardleafEntry<K, V> implements Cache.Entry<K, V> {
    private final K key;
    private final V value;

    ShardleafEntry(K key, V value) {
        this.key = key;
        this.value = value;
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
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.as(type, this);
    }

    @Override
    public String toString() {
        return key + "=" + value;
    }
}
