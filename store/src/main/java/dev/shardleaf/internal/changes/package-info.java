/**
 * How changes leave the write path: the hooks that a partition's writer calls, and the queue that takes rows from there to a
 * listener's thread. It calls nothing of the store, so its locks come last.
 */
@NullMarked
package dev.shardleaf.internal.changes;

import org.jspecify.annotations.NullMarked;
