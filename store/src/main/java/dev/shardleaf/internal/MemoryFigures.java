package dev.shardleaf.internal;

import dev.shardleaf.StoreStats;

/** The figures behind {@link StoreStats}. */
public record MemoryFigures(long usedBytes, long reservedBytes, long diskBytes, long logBytes) implements StoreStats {}
