package consumer;

import dev.shardleaf.infinispan.ShardleafStore;
import dev.shardleaf.infinispan.ShardleafStoreConfigurationBuilder;
import dev.shardleaf.kafka.ShardleafStores;
import java.io.IOException;
import org.infinispan.Cache;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.manager.DefaultCacheManager;

/** Names a Kafka Streams store, passes that name through a local Infinispan cache, and prints it. */
public final class Main {
    public static void main(String[] args) throws IOException {
        String name = ShardleafStores.withMaxMemory(1 << 20)
                .inMemoryKeyValueStore("Ada")
                .get()
                .name();

        ConfigurationBuilder configuration = new ConfigurationBuilder();
        configuration.persistence().addStore(ShardleafStoreConfigurationBuilder.class);
        try (DefaultCacheManager manager = new DefaultCacheManager(
                new GlobalConfigurationBuilder().nonClusteredDefault().build())) {
            Cache<Long, String> users = manager.createCache("users", configuration.build());
            users.put(1L, name);
            users.evict(1L);
            ShardleafStore.unwrap(users).verify();
            System.out.println(users.get(1L));
        }
    }
}
