/**
 * What the tree and the hash index both implement. An {@link Index} is the shared state. A thread works on it through an {@link IndexAccess},
 * which has the batch operations.
 */
@NullMarked
package dev.shardleaf.core.internal.index;

import org.jspecify.annotations.NullMarked;
