package dev.shardleaf.bench.peers;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.shardleaf.bench.cache.ReadThrough;

/** Caffeine with its upkeep on the caller's thread, so that it hears of every read and never passes its size. */
public final class CaffeineCache implements ReadThrough {
    private final Cache<Integer, Boolean> cache;

    public CaffeineCache(int rows) {
        cache = Caffeine.newBuilder().maximumSize(rows).executor(Runnable::run).build();
    }

    @Override
    public boolean request(int key) {
        if (cache.getIfPresent(key) != null) {
            return true;
        }
        cache.put(key, true);
        return false;
    }
}
