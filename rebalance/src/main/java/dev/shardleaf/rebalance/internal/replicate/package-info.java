/**
 * Brings a store's partitions into line with numbered assignments. Each partition's assigned owner leads that, in a {@link
 * dev.shardleaf.rebalance.internal.replicate.Lead}, and every node answers for its own {@link
 * dev.shardleaf.rebalance.internal.replicate.Replica}. All of it runs on one thread, and knows no socket.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.replicate;

import org.jspecify.annotations.NullMarked;
