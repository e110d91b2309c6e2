package dev.shardleaf.bench.embedded;

import org.jspecify.annotations.Nullable;

/** A contender, as the single-key workload drives it from one thread. It lives as long as its JVM. */
public interface KeyValueStore {
    /** The length of every value. */
    int VALUE_BYTES = 100;

    /** Stores the value. The caller then reuses the array. */
    void put(long key, byte[] value) throws Exception;

    /** Returns the value, in an array that the next call may reuse. */
    byte @Nullable [] get(long key) throws Exception;

    /** Finishes the work that puts have deferred. Its time counts as theirs. */
    default void settle() throws Exception {}

    /** Brings the data into the store's own cache, if it has one, before reads are timed. */
    default void fillCaches() {}
}
