package dev.shardleaf.jcache;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the settings say of one cache. It has at most one of the two times. */
record CacheSettings(
        long maxMemory,
        boolean evicts,
        @Nullable Duration timeToLive,
        @Nullable Duration expireAfterAccess) {}
