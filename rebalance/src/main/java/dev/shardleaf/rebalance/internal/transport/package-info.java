/**
 * Connects the two state machines to threads and sockets. A {@code Machine} sees only transports, receivers and a clock, and
 * one thread makes every call into it, so a test can run both machines from a seed. Only {@code ReadBuffer} and the
 * classes named for netty load that library.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.transport;

import org.jspecify.annotations.NullMarked;
