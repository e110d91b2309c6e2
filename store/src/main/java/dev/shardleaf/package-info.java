/**
 * The embedding API. Start at {@link dev.shardleaf.Store}.
 *
 * <p>No method throws a checked exception. A bad argument gets {@link java.lang.IllegalArgumentException}, null gets
 * {@link java.lang.NullPointerException}, and any use after close gets {@link java.lang.IllegalStateException}.
 */
@NullMarked
package dev.shardleaf;

import org.jspecify.annotations.NullMarked;
