package dev.shardleaf.bench.infinispan;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A running cache, as far as the benchmark needs it. Only the {@code peers} profile compiles the class behind it. */
public interface HostCache {
    /** Starts the cache, with any files in the directory and those that can be rebuilt in {@code scratch}. */
    void start(Backing backing, Path scratch);

    void put(long key, byte[] value);

    CompletableFuture<?> putAsync(long key, byte[] value);

    void putAll(Map<Long, byte[]> entries);

    byte @Nullable [] get(long key);

    CompletableFuture<byte[]> getAsync(long key);

    /** Returns the off-heap bytes that the store or the container says that it has taken. */
    long accountedBytes();
}
