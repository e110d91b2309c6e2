package dev.shardleaf.rebalance.internal.transport;

/** One side of the protocol. It acts only when it receives bytes or is polled. */
public interface Machine {
    /** Does one short step of the work that is due. Returns the nanoseconds until more is, or 0 if more is now. */
    long poll();

    /** Says goodbye to its peers and lets go of the store. */
    void close();
}
