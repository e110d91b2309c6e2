package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Durability;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.infinispan.Cache;
import org.infinispan.commons.CacheConfigurationException;
import org.infinispan.commons.CacheException;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.cache.StoreConfiguration;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.persistence.manager.PersistenceManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever the cache's settings, a put that finds no room throws, and one that returned is kept. */
class FullStoreTest {
    @RegisterExtension
    final Node node = new Node();

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(Setting.class)
    void noAcknowledgedPutIsLost(Setting setting) {
        Cache<Integer, String> cache = node.cache("c", store -> small(store, setting));

        List<Integer> acknowledged = overfill(cache);
        assertKept(cache, acknowledged);

        acknowledged.forEach(cache::remove);
        cache.put(0, valueOf(0));
        assertKept(Node.evicted(cache), List.of(0));
    }

    @ParameterizedTest
    @EnumSource(names = {"PASSIVATION", "WRITE_BEHIND"})
    void noAcknowledgedPutIsLostByARestart(Setting setting) {
        Consumer<ShardleafStoreConfigurationBuilder> settings =
                store -> small(store.directory(directory.toString()).durability(Durability.WRITTEN), setting);

        List<Integer> acknowledged = overfill(node.cache("c", settings));
        assertKept(node.restart().cache("c", settings), acknowledged);
    }

    @Test
    void maxIdleOfAWholeCacheIsRefusedWithItsCure() {
        assertThatThrownBy(() -> node.cache("c", store -> {
                    small(store, Setting.PASSIVATION);
                    store.expiration().maxIdle(60_000);
                }))
                .rootCause()
                .isInstanceOf(CacheConfigurationException.class)
                .hasMessageContainingAll("'c'", "max-idle", "passivation", "lifespan");
    }

    @Test
    void invocationBatchingIsRefusedWithItsCure() {
        assertThatThrownBy(() ->
                        node.cache("c", store -> store.invocationBatching().enable()))
                .rootCause()
                .isInstanceOf(CacheConfigurationException.class)
                .hasMessageContainingAll("'c'", "invocation batching", "NON_DURABLE_XA");
    }

    @Test
    void runningCacheWithPassivationRefusesTheStore() {
        Cache<Integer, String> cache =
                node.cache("c", store -> store.persistence().clearStores().passivation(true));
        StoreConfiguration store = new ConfigurationBuilder()
                .persistence()
                .addStore(ShardleafStoreConfigurationBuilder.class)
                .create();

        assertThatThrownBy(ComponentRegistry.componentOf(cache, PersistenceManager.class)
                        .addStore(store)
                        .toCompletableFuture()::join)
                .rootCause()
                .hasMessageContainingAll("'c' has passivation", "Run it without passivation");
        cache.stop();
    }

    /** Puts half as much again as 1 MiB holds, and returns the keys whose put returned. */
    static List<Integer> overfill(Cache<Integer, String> cache) {
        List<Integer> acknowledged = new ArrayList<>();
        for (int key = 0; key < 75; key++) {
            try {
                switch (key % 3) {
                    case 0 -> cache.put(key, valueOf(key));
                    case 1 -> cache.putAsync(key, valueOf(key)).join();
                    default -> cache.putAll(Map.of(key, valueOf(key)));
                }
                acknowledged.add(key);
            } catch (CacheException | CompletionException refused) {
                assertThat(refused).hasStackTraceContaining("StoreFullException");
            }
        }
        return acknowledged;
    }

    static void assertKept(Cache<Integer, String> cache, List<Integer> keys) {
        assertThat(keys).isNotEmpty();
        assertThat(keys.stream().filter(key -> !valueOf(key).equals(cache.get(key))))
                .as("lost keys")
                .isEmpty();
    }

    static String valueOf(int key) {
        return key + "v".repeat(20_000);
    }

    private static void small(ShardleafStoreConfigurationBuilder store, Setting setting) {
        setting.applyTo(store);
        // Should write-behind ever be on, its retries would keep the cache from stopping.
        store.maxMemory("1MiB").persistence().connectionAttempts(0).memory().maxCount(5);
    }
}
