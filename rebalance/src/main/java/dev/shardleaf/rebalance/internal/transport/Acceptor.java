package dev.shardleaf.rebalance.internal.transport;

/** Takes the connections that reach a supplier. */
public interface Acceptor {
    ByteReceiver accept(Transport transport);
}
