package dev.shardleaf.bench.resync;

import dev.shardleaf.rebalance.Connector;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicLong;

/** A socket that counts its bytes, in both directions. */
final class CountingConnector implements Connector {
    final AtomicLong bytes = new AtomicLong();

    private final InetSocketAddress supplier;

    CountingConnector(InetSocketAddress supplier) {
        this.supplier = supplier;
    }

    @Override
    public ByteChannel connect() throws IOException {
        SocketChannel socket = SocketChannel.open(supplier).setOption(StandardSocketOptions.TCP_NODELAY, true);
        return new ByteChannel() {
            @Override
            public int read(ByteBuffer target) throws IOException {
                return count(socket.read(target));
            }

            @Override
            public int write(ByteBuffer source) throws IOException {
                return count(socket.write(source));
            }

            @Override
            public boolean isOpen() {
                return socket.isOpen();
            }

            @Override
            public void close() throws IOException {
                socket.close();
            }
        };
    }

    private int count(int moved) {
        bytes.addAndGet(Math.max(0, moved));
        return moved;
    }
}
