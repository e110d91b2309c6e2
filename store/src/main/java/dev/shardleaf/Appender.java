package dev.shardleaf;

import dev.shardleaf.internal.TypedAppender;
import java.util.List;

/**
 * Writes rows under generated keys, from {@link Table#appender}. It reserves ids ahead, so that concurrent writers fill
 * different index pages and do not contend. It serves one thread at a time, so give each thread its own.
 *
 * <p>Its ids ascend, and all that {@link Table#append} promises holds for them, except that they are not ordered
 * relative to other writers' ids. A row is in the table when its call returns.
 *
 * @param <V> the type of the values
 */
public sealed interface Appender<V> extends AutoCloseable permits TypedAppender {
    /** Puts the value under a new id, and returns that. If this fails, the id is not used again. */
    long append(V value);

    /** Appends the values as one batch, and fails as {@link Table#appendAll} does. */
    long[] appendAll(List<? extends V> values);

    /**
     * Like {@link #appendAll(List)}, into the start of the caller's array. If it fails, that holds the ids of the rows
     * that were written, and 0 for the others.
     *
     * @throws IllegalArgumentException if the array is shorter than the list
     */
    void appendAll(List<? extends V> values, long[] ids);

    /**
     * Returns the unused ids to the table, unless another writer has taken later ones. They then become a gap, of fewer
     * ids than the {@linkplain AppenderOptions#reserveFactor(int) reserve factor} times this appender's largest batch.
     * Such a gap is also the only cost of never closing an appender. Closing again does nothing.
     */
    @Override
    void close();
}
