/**
 * Moves partitions between stores while both take writes. A {@link dev.shardleaf.rebalance.SupplyServer} offers a
 * store's partitions, and a {@link dev.shardleaf.rebalance.Transfer} copies them, follows them as a backup, or takes
 * them over. Membership, routing and who should own what are left to the host.
 *
 * <p>Arguments and use after close are refused as in {@link dev.shardleaf}. A builder serves one thread at a time, and
 * can start several servers or transfers. Neither of those closes its store, so close them before it. Unlike a store's,
 * a transfer's waits end on an interrupt, with {@link dev.shardleaf.rebalance.TransferException} and the flag set.
 */
@NullMarked
package dev.shardleaf.rebalance;

import org.jspecify.annotations.NullMarked;
