package dev.shardleaf.rebalance.internal.transport;

/** A way to reach one supplier. */
public interface Dialer {
    /** Starts to connect. The receiver hears later of the supplier's first bytes, or of a failure. */
    Transport dial(ByteReceiver receiver);

    /** What messages call the supplier. */
    String name();
}
