package dev.shardleaf;

import dev.shardleaf.internal.TypedResults;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values that {@link Table#getAll(List, Results)} found, by the position of each key. They are held in one array of
 * at most 1 GiB or a quarter of the heap. It is reusable, and allocates nothing once it has grown. It serves one thread
 * at a time. A position for which the last call had no key gets {@link IllegalArgumentException}.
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
     * Returns a key's encoded value without copying it, or null if it had none. The bytes lie between the position and
     * the limit of a read-only buffer, which is valid until the next call of this method or of {@code getAll}.
     */
    @Nullable
    ByteBuffer valueBytes(int position);
}
