/**
 * The bytes that a supplier and a demander exchange, as {@code docs/wire-format.md} specifies them. Knows nothing of
 * pages, sockets or threads. Whatever is read here is untrusted: a bad byte ends in a {@link
 * dev.shardleaf.rebalance.internal.wire.WireException}, and in nothing else.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.wire;

import org.jspecify.annotations.NullMarked;
