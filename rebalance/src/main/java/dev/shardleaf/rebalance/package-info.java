/**
 * Moves partitions between stores while both take writes. A {@link dev.shardleaf.rebalance.SupplyServer} offers the
 * partitions of one store, the <i>supplier</i>. A {@link dev.shardleaf.rebalance.Transfer} on another store, the
 * <i>demander</i>, copies them, follows them as a backup, or takes them over. A
 * {@link dev.shardleaf.rebalance.Replicator} does this for a whole cluster. Membership and routing are left to the
 * <i>host</i>, the application that embeds the store.
 *
 * <p>Arguments and use after close are refused as in {@link dev.shardleaf}. A builder serves one thread at a time, and
 * can start several servers or transfers. Neither of those closes its store, so close them before it. Unlike a store's,
 * a transfer's waits end on an interrupt, with {@link dev.shardleaf.rebalance.TransferException} and the flag set.
 *
 * <h2>Histories</h2>
 *
 * <p>A partition's <i>position</i> counts its changes. Its <i>lineage</i> records which owners made them, and so tells
 * apart copies that have diverged. Both travel with every copy. A partition gets its lineage when it is first supplied,
 * keeps it in its directory, and loses it when it is dropped.
 *
 * <p>A handoff, or {@code own()} on a {@code BACKUP} or {@code RENTING} partition, starts a new <i>term</i>. The
 * position then jumps by 2<sup>40</sup>, past any that the old owner can reach. Making a one-time copy, or reopening an
 * owner's directory or a backup of it, starts a <i>branch</i> of the same term, and the position continues.
 *
 * <p>A transfer replaces a copy's rows if the supplier has continued from the copy's position, even across restarts, or
 * if the supplier is in a later term of the same lineage. In the second case, writes that only the copy has are
 * discarded. Otherwise that partition fails and keeps its rows. That happens if the supplier:
 *
 * <ul>
 *   <li>is behind the copy, as after a restore or a crash that lost writes;
 *   <li>is the source of a one-time copy that has been written since;
 *   <li>started empty, however many writes it has taken since;
 *   <li>was promoted from the same term as the copy, by a separate {@code own()}; or
 *   <li>is in an earlier term. Such a supplier also becomes {@code RENTING}, and its {@code awaitBackup} confirms
 *       nothing more.
 * </ul>
 *
 * <p>Expiry and eviction do not advance the position of a branch that has had no write, so they do not make a one-time
 * copy diverge from its source. The exception is a row that is removed while another transfer reads the copy. That
 * counts as a write, and the source is refused from then on.
 *
 * <p>Rows that were never supplied or received have no lineage, and any supplier may replace them. Two kinds of backup
 * have none either: one in a directory written by 0.1.0, until it first catches up, and one whose
 * {@link dev.shardleaf.rebalance.EntryInitializer} has refused a row. These refuse only a supplier with a lower
 * position, and cannot replace a copy that has a lineage.
 *
 * <p>A directory that is read-only or on a full disk cannot store a first lineage, so it derives one from its id. When
 * it can write again, it keeps that lineage if the first copy to ask has it. Otherwise it picks a new one, which the
 * earlier copies refuse. A directory records its reopenings even before it has a lineage, so a duplicate of its files
 * that has been written differently is refused too.
 */
@NullMarked
package dev.shardleaf.rebalance;

import org.jspecify.annotations.NullMarked;
