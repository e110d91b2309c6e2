/**
 * Connects the two state machines to threads and sockets. A {@link dev.shardleaf.rebalance.internal.transport.Machine} sees only
 * links, receivers and a clock, and one thread makes every call into it, so a test can run both machines from a seed.
 * Only the classes named for netty load it.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.transport;

import org.jspecify.annotations.NullMarked;
