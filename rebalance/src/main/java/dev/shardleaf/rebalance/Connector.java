package dev.shardleaf.rebalance;

import java.io.IOException;
import java.nio.channels.ByteChannel;

/** Reaches a supplier over a transport of the host's own. The host passes the far end to {@link SupplyServer#serve}. */
@FunctionalInterface
public interface Connector {
    /**
     * Opens a stream of bytes to the supplier: once at the start, and again after each cut. The call may block. It runs
     * on a thread of the transfer's.
     *
     * @return a blocking channel that one thread can read while another writes. The transfer closes it.
     * @throws IOException if the supplier cannot be reached, which the transfer treats as a connection that was cut
     */
    ByteChannel connect() throws IOException;
}
