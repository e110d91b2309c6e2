package dev.shardleaf.bench.bytes;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A contender with keys of any length, driven by one thread. The caller may reuse a value that it has put. */
public interface ByteStore {
    /** What a store may be told in advance. Every value has the same length. */
    record Shape(Path directory, int entries, double meanKeyBytes, boolean keysHaveOneLength, int valueBytes) {}

    void put(byte[] key, byte[] value) throws Exception;

    byte @Nullable [] get(byte[] key) throws Exception;

    /** Stores the rows in order, in the store's fastest way. */
    default void putAll(byte[][] keys, byte[][] values) throws Exception {
        for (int i = 0; i < keys.length; i++) {
            put(keys[i], values[i]);
        }
    }

    /** Stores rows whose keys ascend, and exceed all that the store has. */
    default void appendAll(byte[][] keys, byte[][] values) throws Exception {
        putAll(keys, values);
    }

    default List<byte @Nullable []> getAll(byte[][] keys) throws Exception {
        var values = new ArrayList<byte @Nullable []>(keys.length);
        for (byte[] key : keys) {
            values.add(get(key));
        }
        return values;
    }

    /** Visits at most this many rows, in ascending order from this key on, or from the first. */
    default void scan(byte @Nullable [] from, int rows, BiConsumer<byte[], byte[]> visitor) throws Exception {
        throw new UnsupportedOperationException("This store has no order.");
    }

    /** Finishes the work that puts have deferred. Its time counts as theirs. */
    default void settle() throws Exception {}

    /** Brings the data into the store's own cache, if it has one. */
    default void fillCaches() {}

    /** Commits, in a store that writes in transactions. Without this call, all its work is one long transaction. */
    default void commit() {}

    /** Returns the memory that the entries take, or 0 if the store does not say. */
    default long usedBytes() {
        return 0;
    }
}
