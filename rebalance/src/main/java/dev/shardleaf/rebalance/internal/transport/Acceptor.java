package dev.shardleaf.rebalance.internal.transport;

import java.nio.ByteBuffer;

/** Takes the connections that reach a supplier. */
public interface Acceptor {
    ByteReceiver accept(Transport transport);

    /** Closes a connection at once. */
    static ByteReceiver refuse(Transport transport) {
        transport.close();
        return new ByteReceiver() {
            @Override
            public void received(ByteBuffer bytes) {}

            @Override
            public void disconnected(String reason) {}
        };
    }
}
