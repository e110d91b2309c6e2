package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.jcache.CacheMaker;
import javax.cache.Cache;
import org.ehcache.config.builders.CacheConfigurationBuilder;
import org.ehcache.config.builders.ResourcePoolsBuilder;
import org.ehcache.config.units.MemoryUnit;
import org.ehcache.jsr107.Eh107Configuration;
import org.ehcache.jsr107.EhcacheCachingProvider;

/** Ehcache's off-heap tier alone, with its own serializers. */
public final class EhcacheMaker implements CacheMaker {
    @Override
    public <K, V> Cache<K, V> make(Class<K> keyType, Class<V> valueType, long bytes) {
        var tiers = ResourcePoolsBuilder.newResourcePoolsBuilder().offheap(bytes, MemoryUnit.B);
        var configuration = CacheConfigurationBuilder.newCacheConfigurationBuilder(keyType, valueType, tiers);
        return new EhcacheCachingProvider()
                .getCacheManager()
                .createCache("bench", Eh107Configuration.fromEhcacheCacheConfiguration(configuration));
    }
}
