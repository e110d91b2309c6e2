/**
 * Frees pages in a full store. {@code Room} applies the cures in one order: expire, compact, evict, refuse. Expired and evicted rows
 * go through the {@code PartitionWriter}, so hooks and the journal hear of them.
 *
 * <p>A writer may wait here while it has a partition's turn. So a cure only tries the locks of other writers, in a {@code Visit}.
 */
@NullMarked
package dev.shardleaf.internal.room;

import org.jspecify.annotations.NullMarked;
