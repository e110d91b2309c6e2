package dev.shardleaf.bench.bulk;

import dev.shardleaf.bench.embedded.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A contender's fastest ways to handle many keys. By default, those are its single calls. */
public interface BulkStore extends KeyValueStore {
    /** Takes rows. The array may be reused once it returns. */
    @FunctionalInterface
    interface Visitor {
        void visit(long key, byte @Nullable [] value);
    }

    /** Stores the rows. The caller then reuses the arrays. */
    default void putAll(long[] keys, byte[][] values) throws Exception {
        for (int i = 0; i < keys.length; i++) {
            put(keys[i], values[i]);
        }
    }

    /** Stores rows whose keys ascend, and exceed all that the store has. */
    default void appendAll(long[] keys, byte[][] values) throws Exception {
        putAll(keys, values);
    }

    default void getAll(long[] keys, Visitor visitor) throws Exception {
        for (long key : keys) {
            visitor.visit(key, get(key));
        }
    }

    void scan(Visitor visitor) throws Exception;
}
