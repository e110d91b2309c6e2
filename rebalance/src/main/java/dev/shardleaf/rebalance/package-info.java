/**
 * Moves partitions between stores while both take writes. A {@link dev.shardleaf.rebalance.SupplyServer} offers a
 * store's partitions, and a {@link dev.shardleaf.rebalance.Transfer} copies them, follows them as a backup, or takes
 * them over. Membership, routing and who should own what are left to the host.
 */
@NullMarked
package dev.shardleaf.rebalance;

import org.jspecify.annotations.NullMarked;
