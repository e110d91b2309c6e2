/**
 * Decides which rows are least worth keeping. Remembers keys by their hashes alone, and nothing of tables or partitions.
 * Everything here is a hint: a race or a collision costs at most a hit.
 */
@NullMarked
package dev.shardleaf.internal.policy;

import org.jspecify.annotations.NullMarked;
