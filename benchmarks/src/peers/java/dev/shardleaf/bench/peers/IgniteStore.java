package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.embedded.KeyValueStore;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.ignite.IgniteCache;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.CacheAtomicityMode;
import org.apache.ignite.configuration.CacheConfiguration;
import org.jspecify.annotations.Nullable;

/** An atomic cache on a lone Ignite node, in memory only. */
public final class IgniteStore implements KeyValueStore {
    private final IgniteCache<Long, byte[]> cache;

    public IgniteStore(Path directory) throws IOException {
        cache = start(directory);
    }

    static <K> IgniteCache<K, byte[]> start(Path directory) throws IOException {
        int port = LoopbackIgnite.freePort();
        return Ignition.start(LoopbackIgnite.configuration(directory, port, port))
                .createCache(new CacheConfiguration<K, byte[]>("bench")
                        .setAtomicityMode(CacheAtomicityMode.ATOMIC)
                        .setCopyOnRead(false));
    }

    @Override
    public void put(long key, byte[] value) {
        cache.put(key, value);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return cache.get(key);
    }
}
