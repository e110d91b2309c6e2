package dev.shardleaf.bench.jcache;

import javax.cache.Cache;

/** Makes one provider's cache, off the heap and with room for every entry. Closing its manager frees it. */
public interface CacheMaker {
    <K, V> Cache<K, V> make(Class<K> keyType, Class<V> valueType, long bytes);
}
