package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.rebalance.internal.wire.Token;
import java.net.InetSocketAddress;

/**
 * How a replicator behaves.
 *
 * @param self its address in assignments
 * @param timeoutMillis how long a peer may be silent, and a write may wait for its backups
 */
public record ReplicatorSettings(InetSocketAddress self, Token token, int timeoutMillis, long maxBacklogBytes) {
    long timeoutNanos() {
        return timeoutMillis * 1_000_000L;
    }
}
