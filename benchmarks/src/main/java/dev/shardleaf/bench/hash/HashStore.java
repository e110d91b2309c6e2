package dev.shardleaf.bench.hash;

import dev.shardleaf.bench.embedded.KeyValueStore;

/** An unordered contender. */
public interface HashStore extends KeyValueStore {
    /** Returns the off-heap memory that it holds for its entries. */
    long usedBytes();
}
