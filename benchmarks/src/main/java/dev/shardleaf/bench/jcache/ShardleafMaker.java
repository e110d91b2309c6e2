package dev.shardleaf.bench.jcache;

import dev.shardleaf.jcache.ShardleafCachingProvider;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;

final class ShardleafMaker implements CacheMaker {
    @Override
    public <K, V> Cache<K, V> make(Class<K> keyType, Class<V> valueType, long bytes) {
        var settings = new Properties();
        settings.setProperty("shardleaf.max-memory", Long.toString(bytes));
        settings.setProperty("shardleaf.default.max-memory", Long.toString(bytes));
        return new ShardleafCachingProvider()
                .getCacheManager(null, null, settings)
                .createCache("bench", new MutableConfiguration<K, V>().setTypes(keyType, valueType));
    }
}
