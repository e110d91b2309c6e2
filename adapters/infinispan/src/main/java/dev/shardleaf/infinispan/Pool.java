package dev.shardleaf.infinispan;

import dev.shardleaf.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.infinispan.commons.CacheConfigurationException;
import org.infinispan.commons.time.TimeService;
import org.infinispan.manager.EmbeddedCacheManager;
import org.infinispan.persistence.PersistenceUtil;
import org.infinispan.persistence.spi.InitializationContext;
import org.jspecify.annotations.Nullable;

/**
 * One Shardleaf store, and the caches that have a table in it. The first cache to start opens it, and the last to stop
 * closes it. Joining and leaving may read and write files, so they belong on a blocking thread.
 */
final class Pool {
    /** Guards every pool's caches too. */
    private static final Map<Id, Pool> OPEN = new HashMap<>();

    private record Id(
            EmbeddedCacheManager manager,
            String name,
            @Nullable Path directory) {
        @Override
        public String toString() {
            return directory == null ? "pool '" + name + "'" : "directory " + directory;
        }
    }

    private final Id id;
    private final ShardleafStoreConfiguration settings;
    private final Store store;
    private final Set<String> caches = new TreeSet<>();

    private Pool(Id id, ShardleafStoreConfiguration settings, TimeService time) {
        this.id = id;
        this.settings = settings;
        Store.Builder builder = Store.builder().clock(clockOf(time));
        if (settings.maxMemory() > 0) {
            builder.maxMemory(settings.maxMemory());
        }
        if (id.directory() != null) {
            builder.directory(id.directory()).durability(settings.durability());
        }
        this.store = builder.open();
    }

    /** Returns the pool that a starting cache names. The cache must {@link #leave} it. */
    static Pool join(InitializationContext context) {
        ShardleafStoreConfiguration settings = context.getConfiguration();
        Path directory = settings.directory() == null
                ? null
                : PersistenceUtil.getLocation(context.getGlobalConfiguration(), settings.directory())
                        .toAbsolutePath()
                        .normalize();
        Id id = new Id(context.getCache().getCacheManager(), settings.pool(), directory);
        synchronized (OPEN) {
            Pool pool = OPEN.computeIfAbsent(id, unused -> new Pool(id, settings, context.getTimeService()));
            pool.admit(context.getCache().getName(), settings);
            return pool;
        }
    }

    Store store() {
        return store;
    }

    boolean hasDirectory() {
        return id.directory() != null;
    }

    void leave(String cache) {
        synchronized (OPEN) {
            if (caches.remove(cache) && caches.isEmpty()) {
                OPEN.remove(id);
                store.close();
            }
        }
    }

    /** Settings must be equal, because otherwise the order in which caches start would decide which of them count. */
    private void admit(String cache, ShardleafStoreConfiguration wanted) {
        if (wanted.maxMemory() != settings.maxMemory() || wanted.durability() != settings.durability()) {
            throw new CacheConfigurationException(
                    "Cache '%s' has %s, but shares %s with %s, which has %s. Make them equal, or give it its own."
                            .formatted(cache, describe(wanted), id, caches, describe(settings)));
        }
        if (!caches.add(cache)) {
            throw new CacheConfigurationException(
                    "Cache '%s' has two Shardleaf stores in %s. Remove one.".formatted(cache, id));
        }
    }

    private String describe(ShardleafStoreConfiguration some) {
        String cap = some.maxMemory() == 0 ? "no max-memory" : "a max-memory of %,d bytes".formatted(some.maxMemory());
        return hasDirectory() ? cap + " and durability " + some.durability() : cap;
    }

    private static InstantSource clockOf(TimeService time) {
        return new InstantSource() {
            @Override
            public long millis() {
                return time.wallClockTime();
            }

            @Override
            public Instant instant() {
                return Instant.ofEpochMilli(millis());
            }
        };
    }
}
