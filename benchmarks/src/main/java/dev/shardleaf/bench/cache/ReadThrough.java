package dev.shardleaf.bench.cache;

/** A cache that stores each key that it misses. */
@FunctionalInterface
public interface ReadThrough {
    /** Returns whether the key was there. */
    boolean request(int key);
}
