/**
 * The supplier's state machine. One thread runs it, and its sessions take turns a frame at a time. The only other
 * threads here are the store's writers, which add their changes to a session's {@code Outbox}.
 *
 * <p>A scan copies rows and moves its cursor while it holds the partition against writers, who report their changes
 * before they let go of it. A change at or before the cursor joins the stream; one after it is left for the scan to
 * find. Frames keep the order in which the partition was held, so after any frame the copy equals the source as it then
 * was, up to the cursor. That is why rows need no version.
 *
 * <p>Lock order: partitions, by table name; an outbox; the chunk pool.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.supply;

import org.jspecify.annotations.NullMarked;
