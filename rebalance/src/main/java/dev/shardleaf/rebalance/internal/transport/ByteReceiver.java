package dev.shardleaf.rebalance.internal.transport;

import java.nio.ByteBuffer;

/** The receiving half of a connection. */
public interface ByteReceiver {
    /** Takes the stream's next bytes, cut anywhere. The buffer is good only during the call. */
    void received(ByteBuffer bytes);

    /** The connection ended or was never made. Any later call is ignored. */
    void disconnected(String reason);
}
