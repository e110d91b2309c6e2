/**
 * How changes leave the write path: the hooks that a partition calls in its writer's turn, and the queue that takes rows from
 * there to a listener's thread. Holds rows only on the heap, and calls nothing of the store, so its locks come last.
 */
@NullMarked
package dev.shardleaf.internal.changes;

import org.jspecify.annotations.NullMarked;
