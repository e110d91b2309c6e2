package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.rebalance.internal.wire.Token;

/**
 * How a supplier behaves.
 *
 * @param timeoutMillis how long a session outlives the last word from its demander
 * @param maxBacklogBytes how much a session may queue beyond its credits
 * @param maxSessions how many transfers it serves at once
 */
public record SupplierSettings(Token token, int timeoutMillis, long maxBacklogBytes, int maxSessions) {
    long timeoutNanos() {
        return timeoutMillis * 1_000_000L;
    }
}
