/**
 * The interfaces that the tree and the hash index both implement. An {@link Index} is the state that all threads share.
 * Each thread works on it through an {@link IndexAccess} of its own, which has the batch operations and their working
 * memory.
 *
 * <p>An index page vouches for the rows that it links to, because a row is freed only after its entry has changed. So a
 * reader copies the row, and then checks once more that the index page is unchanged.
 */
@NullMarked
package dev.shardleaf.core.internal.index;

import org.jspecify.annotations.NullMarked;
