package dev.shardleaf.bench.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardleaf.bench.bytes.ByteStore;
import java.io.IOException;
import org.apache.ignite.IgniteCache;
import org.jspecify.annotations.Nullable;

/** The cache of {@link IgniteStore}. A key is a string, because Ignite goes by a key's hash code. */
public final class IgniteBytes implements ByteStore {
    private final IgniteCache<String, byte[]> cache;

    public IgniteBytes(Shape shape) throws IOException {
        cache = IgniteStore.start(shape.directory());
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
