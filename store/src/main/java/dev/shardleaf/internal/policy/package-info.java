/**
 * Decides which rows are least worth keeping. It remembers keys by their hashes alone, and knows nothing of tables or
 * partitions. Nothing here links to a row, so rows can move freely. Everything is only a hint: a race or a collision
 * costs at most a cache hit.
 *
 * <p>Each key has a 4-byte {@link Cell}, which says how often it was reused and when it was last used. Readers update
 * the cell with a plain write, at most twice in each tick of the policy's clock. At each tick a writer samples about
 * 16,000 cells, and ranks {@link Cohorts} of similar keys by the hits that keeping them could earn. {@link Policy} is
 * the place to start.
 */
@NullMarked
package dev.shardleaf.internal.policy;

import org.jspecify.annotations.NullMarked;
