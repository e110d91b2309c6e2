package dev.shardleaf;

import dev.shardleaf.internal.TypedResults;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Table#getAll(List, Results)} found, by the position of each key, in one flat array of at most 1 GiB or a quarter of the heap.
 * It is reusable, and allocates nothing once it has grown. It serves one thread at a time. A position that the last call had no key for gets
 * {@link IllegalArgumentException}.
 *
 * @param <V> the type of the values
 */
public sealed interface Results<V> permits TypedResults {
    /** Returns the number of keys that were looked up. It is 0 after a call that failed. */
    int size();

    /** Decodes a key's value, or returns null if it had none. */
    @Nullable
    V value(int position);

    /**
     * Lends a key's encoded value, or returns null if it had none. The bytes lie between the position and the limit of a read-only buffer,
     * which is valid until the next call of this method or of {@code getAll}.
     */
    @Nullable
    ByteBuffer valueBytes(int position);
}
