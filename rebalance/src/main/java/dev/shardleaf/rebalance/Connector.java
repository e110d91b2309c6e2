package dev.shardleaf.rebalance;

import java.io.IOException;
import java.nio.channels.ByteChannel;

/** Reaches a supplier over a transport of the host's own. The host passes the far end to {@link SupplyServer#serve}. */
@FunctionalInterface
public interface Connector {
    /**
     * Opens a stream of bytes to the supplier: once at the start, and again after each cut. The call may block.
     *
     * @return a blocking channel that one thread can read while another writes. The transfer closes it.
     */
    ByteChannel connect() throws IOException;
}
