/**
 * The buffers and threads behind a {@code Loader}. They hold encoded rows, and reach a table only through a
 * {@code WriteScope}.
 *
 * <p>Lock order: the {@link Dispatcher}, then a {@link LoaderQueue}. Neither lock is held during a write to the table.
 */
@NullMarked
package dev.shardleaf.internal.load;

import org.jspecify.annotations.NullMarked;
