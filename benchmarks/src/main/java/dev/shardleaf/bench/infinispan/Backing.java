package dev.shardleaf.bench.infinispan;

/** Where a cache keeps its entries. */
public enum Backing {
    /** A store that forgets what it gets and makes up what it is asked for, so that only Infinispan takes time. */
    NOTHING,
    MEMORY,
    WRITTEN,
    FILE,
    SYNCED,
    FILE_SYNCED,
    /** No store, but Infinispan's off-heap container. */
    OFF_HEAP;

    /** Returns whether each write waits for a sync. */
    public boolean syncs() {
        return this == SYNCED || this == FILE_SYNCED;
    }
}
