package dev.shardleaf.infinispan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.infinispan.Cache;
import org.infinispan.commons.time.ControlledTimeService;
import org.infinispan.commons.time.TimeService;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.persistence.InitializationContextImpl;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntryFactory;
import org.infinispan.test.TestingUtil;
import org.infinispan.util.concurrent.BlockingManager;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A cache manager without a transport, on a clock that the test moves. After each test it verifies its stores and stops. */
final class Node implements AfterEachCallback {
    final ControlledTimeService time = new ControlledTimeService();

    private final List<Cache<?, ?>> caches = new ArrayList<>();
    private DefaultCacheManager manager = newManager();

    Node restart() {
        manager.stop();
        manager = newManager();
        return this;
    }

    /** Starts a cache. */
    <K, V> Cache<K, V> cache(String name, Consumer<ShardleafStoreConfigurationBuilder> settings) {
        ConfigurationBuilder builder = new ConfigurationBuilder();
        builder.clustering().hash().numSegments(8);
        settings.accept(builder.persistence()
                .addStore(ShardleafStoreConfigurationBuilder.class)
                .maxMemory("64MiB"));
        Cache<K, V> cache = manager.createCache(name, builder.build());
        caches.add(cache);
        return cache;
    }

    /** Empties Infinispan's own memory, so that only the store can answer. */
    static <K, V> Cache<K, V> evicted(Cache<K, V> cache) {
        cache.getAdvancedCache().getDataContainer().clear();
        return cache;
    }

    static <K, V> ShardleafStore<K, V> storeOf(Cache<K, V> cache) {
        return TestingUtil.getFirstStore(cache);
    }

    /** Returns what Infinispan has given the cache's store. */
    InitializationContext contextOf(Cache<?, ?> cache) {
        return contextOf(cache, ComponentRegistry.componentOf(cache, BlockingManager.class));
    }

    InitializationContext contextOf(Cache<?, ?> cache, BlockingManager blocking) {
        ComponentRegistry parts = ComponentRegistry.of(cache);
        return new InitializationContextImpl(
                cache.getCacheConfiguration().persistence().stores().get(0),
                cache,
                null,
                parts.getPersistenceMarshaller(),
                time,
                null,
                parts.getComponent(MarshallableEntryFactory.class),
                null,
                manager.getCacheManagerConfiguration(),
                blocking,
                null);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            caches.stream()
                    .filter(cache -> cache.getStatus().allowInvocations())
                    .forEach(cache -> ShardleafStore.unwrap(cache).verify());
        } finally {
            manager.stop();
        }
    }

    private DefaultCacheManager newManager() {
        var started = new DefaultCacheManager(
                new GlobalConfigurationBuilder().nonClusteredDefault().build());
        TestingUtil.replaceComponent(started, TimeService.class, time, true);
        return started;
    }
}
