package dev.shardleaf.rebalance.internal.transport;

import java.nio.ByteBuffer;

/** The sending half of a connection: an ordered stream of bytes. No method blocks, throws or calls the machine. */
public interface Transport {
    /** Credits keep an honest peer far below this. One that acknowledges what it has not read is cut off here. */
    int MAX_PENDING_BYTES = 32 << 20;

    /** How long {@link #close} lets the last bytes drain. */
    int LINGER_MILLIS = 1000;

    /** Sends a copy of the remaining bytes. */
    void send(ByteBuffer bytes);

    /** Queues the remaining bytes, which the caller leaves unchanged until the peer has acknowledged them. */
    void lend(ByteBuffer bytes);

    /** Sends what was lent, unless that has happened already. */
    default void flush() {}

    void close();
}
