package dev.shardleaf;

import dev.shardleaf.internal.TypedAppender;
import java.util.List;

/**
 * One writer of rows under generated keys, from {@link Table#appender}. It reserves ids ahead of need, so that writers
 * who work at once each fill leaves of their own. It serves one thread at a time: give each thread its own.
 *
 * <p>Its ids ascend, and all that {@link Table#append} promises holds for them, except that they are in no order with
 * other writers' ids. A row is in the table when its call returns.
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
     * Gives the unused ids back, unless another writer has taken later ones. They are then a gap, of fewer ids than the
     * {@linkplain AppenderOptions#reserveFactor(int) factor} times this appender's largest batch. That is also all that
     * an appender costs if it is never closed. Closing again does nothing.
     */
    @Override
    void close();
}
