package dev.shardleaf.bench.bytes;

import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A contender with keys of any length, driven by one thread. Its arrays are the caller's to keep, in both directions. */
public interface ByteStore {
    /** What a store may be told in advance. Every value has the same length. */
    record Shape(Path directory, int entries, double meanKeyBytes, int valueBytes) {}

    void put(byte[] key, byte[] value) throws Exception;

    byte @Nullable [] get(byte[] key) throws Exception;

    /** Visits at most this many rows, in ascending order from this key on. */
    default void scan(byte[] from, int rows, BiConsumer<byte[], byte[]> visitor) throws Exception {
        throw new UnsupportedOperationException("This store has no order.");
    }

    /** Finishes the work that puts have deferred. Its time counts as theirs. */
    default void settle() throws Exception {}

    /** Brings the data into the store's own cache, if it has one. */
    default void fillCaches() {}
}
