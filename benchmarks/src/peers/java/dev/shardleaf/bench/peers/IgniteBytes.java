package dev.shardleaf.bench.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardleaf.bench.bytes.ByteStore;
import java.io.IOException;
import org.apache.ignite.IgniteCache;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.CacheAtomicityMode;
import org.apache.ignite.configuration.CacheConfiguration;
import org.jspecify.annotations.Nullable;

/** An atomic cache on a lone Ignite node, in memory only. A key is a string, because Ignite goes by a key's hash code. */
public final class IgniteBytes implements ByteStore {
    private final IgniteCache<String, byte[]> cache;

    public IgniteBytes(Shape shape) throws IOException {
        int port = LoopbackIgnite.freePort();
        cache = Ignition.start(LoopbackIgnite.configuration(shape.directory(), port, port))
                .createCache(new CacheConfiguration<String, byte[]>("bench")
                        .setAtomicityMode(CacheAtomicityMode.ATOMIC)
                        .setCopyOnRead(false));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        cache.put(new String(key, ISO_8859_1), value);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return cache.get(new String(key, ISO_8859_1));
    }
}
