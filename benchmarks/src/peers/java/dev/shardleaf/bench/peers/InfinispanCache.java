package dev.shardleaf.bench.peers;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.Durability;
import dev.shardleaf.bench.infinispan.Backing;
import dev.shardleaf.bench.infinispan.HostCache;
import dev.shardleaf.infinispan.ShardleafStore;
import dev.shardleaf.infinispan.ShardleafStoreConfigurationBuilder;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.infinispan.AdvancedCache;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.cache.CustomStoreConfigurationBuilder;
import org.infinispan.configuration.cache.PersistenceConfigurationBuilder;
import org.infinispan.configuration.cache.StorageType;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.container.offheap.OffHeapMemoryAllocator;
import org.infinispan.context.Flag;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.manager.DefaultCacheManager;
import org.jspecify.annotations.Nullable;

/** A local Infinispan cache, which has no transport. Its heap holds so few entries that nearly every read goes to the store. */
@SuppressWarnings("NullAway.Init") // start() comes first.
public final class InfinispanCache implements HostCache {
    private static final int ENTRIES_ON_HEAP = 1000;

    private final Path directory;
    private Backing backing;
    private AdvancedCache<Long, byte[]> cache;

    /** Does not load the value that a put replaces. */
    private AdvancedCache<Long, byte[]> blindCache;

    public InfinispanCache(Path directory) {
        this.directory = directory;
    }

    @Override
    public void start(Backing chosen, Path scratch) {
        checkMulticastIsOutOfReach();
        Logger.getLogger("").setLevel(Level.SEVERE);
        backing = chosen;
        var manager = new DefaultCacheManager(
                new GlobalConfigurationBuilder().nonClusteredDefault().build());
        cache = manager.<Long, byte[]>createCache("bench", configuration(scratch))
                .getAdvancedCache();
        blindCache = cache.withFlags(Flag.IGNORE_RETURN_VALUES);
    }

    @Override
    public void put(long key, byte[] value) {
        blindCache.put(key, value);
    }

    @Override
    public CompletableFuture<?> putAsync(long key, byte[] value) {
        return blindCache.putAsync(key, value);
    }

    @Override
    public void putAll(Map<Long, byte[]> entries) {
        blindCache.putAll(entries);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return cache.get(key);
    }

    @Override
    public CompletableFuture<byte[]> getAsync(long key) {
        return cache.getAsync(key);
    }

    @Override
    public long accountedBytes() {
        return backing == Backing.OFF_HEAP
                ? ComponentRegistry.componentOf(cache, OffHeapMemoryAllocator.class)
                        .getAllocatedAmount()
                : ShardleafStore.unwrap(cache).stats().usedBytes();
    }

    private Configuration configuration(Path scratch) {
        var builder = new ConfigurationBuilder();
        if (backing == Backing.OFF_HEAP) {
            // Without a bound, its entries are at their smallest: they need no links for eviction.
            return builder.memory().storage(StorageType.OFF_HEAP).build();
        }
        PersistenceConfigurationBuilder stores =
                builder.memory().maxCount(ENTRIES_ON_HEAP).persistence();
        switch (backing) {
            case NOTHING ->
                stores.addStore(CustomStoreConfigurationBuilder.class).customStoreClass(EmptyStore.class);
            case MEMORY -> stores.addStore(ShardleafStoreConfigurationBuilder.class);
            case WRITTEN, SYNCED ->
                stores.addStore(ShardleafStoreConfigurationBuilder.class)
                        .directory(directory.toString())
                        .durability(backing.syncs() ? Durability.SYNCED : Durability.WRITTEN);
            default ->
                stores.addSoftIndexFileStore()
                        .dataLocation(directory.toString())
                        .indexLocation(scratch.toString())
                        .indexQueueLength(100_000)
                        .maxFileSize(256 << 20)
                        .syncWrites(backing.syncs());
        }
        return builder.build();
    }

    private static void checkMulticastIsOutOfReach() {
        String stack = "/org/infinispan/configuration/default-jgroups-udp.xml";
        if (!InfinispanCache.class.getResource(stack).getProtocol().equals("file")) {
            throw new IllegalStateException(
                    "The class path leads to Infinispan's own " + stack + ". Run this through ./shardleaf-bench.");
        }
    }
}
