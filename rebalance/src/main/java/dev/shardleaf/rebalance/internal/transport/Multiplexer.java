package dev.shardleaf.rebalance.internal.transport;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries several streams over one transport. Each piece has a header, and a length of -1 ends its stream. Stream 0 is there from the
 * start. The side that dialled opens odd streams, and the other side even ones.
 *
 * <pre>
 * 0        4        8
 * | stream | length | bytes
 * </pre>
 */
public final class Multiplexer implements ByteReceiver {
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final int END = -1;

    private final Map<Integer, ByteReceiver> receivers = new HashMap<>();
    private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private @Nullable Transport transport;
    private @Nullable Acceptor acceptor;
    private int nextOwn;
    private int lastOfPeer;
    private int stream;
    private int bytesLeft;

    /** Takes the receiver of stream 0, whose transport is {@link #open}'s. */
    public Multiplexer(ByteReceiver first, boolean dialled) {
        receivers.put(0, first);
        nextOwn = dialled ? 1 : 2;
    }

    /** Returns the transport of stream 0. Closing that one closes them all. */
    public Transport open(Transport shared) {
        transport = shared;
        return new Stream(0);
    }

    /** Lets the peer open streams. Until then one is a violation. */
    public void acceptWith(Acceptor streams) {
        acceptor = streams;
    }

    /** Opens a stream. */
    public Transport dial(ByteReceiver receiver) {
        Stream opened = new Stream(nextOwn);
        receivers.put(nextOwn, receiver);
        nextOwn += 2;
        opened.send(ByteBuffer.allocate(0));
        return opened;
    }

    @Override
    public void received(ByteBuffer bytes) {
        while (transport != null && bytes.hasRemaining()) {
            int length = Math.min(bytes.remaining(), bytesLeft > 0 ? bytesLeft : header.remaining());
            ByteBuffer piece = bytes.slice(bytes.position(), length);
            bytes.position(bytes.position() + length);
            if (bytesLeft > 0) {
                bytesLeft -= length;
                deliver(piece);
            } else if (!header.put(piece).hasRemaining()) {
                begin(header.getInt(0), header.getInt(Integer.BYTES));
                header.clear();
            }
        }
    }

    private void deliver(ByteBuffer piece) {
        ByteReceiver receiver = receivers.get(stream);
        if (receiver != null) {
            receiver.received(piece);
        }
    }

    private void begin(int id, int length) {
        stream = id;
        bytesLeft = Math.max(0, length);
        if (length < END || id < 0 || (id != 0 && acceptor == null)) {
            disconnected("the peer is no replicator; is it a supply server, or does only one side use TLS?");
        } else if (length == END) {
            ByteReceiver ended = receivers.remove(id);
            if (ended != null) {
                ended.disconnected(Reasons.CLOSED_BY_PEER);
            }
        } else if (id > lastOfPeer && id % 2 != nextOwn % 2 && acceptor != null) {
            lastOfPeer = id;
            receivers.put(id, acceptor.accept(new Stream(id)));
        }
    }

    @Override
    public void disconnected(String reason) {
        ByteReceiver first = receivers.remove(0);
        if (first != null) {
            first.disconnected(reason);
        }
        List<ByteReceiver> others = List.copyOf(receivers.values());
        receivers.clear();
        others.forEach(receiver -> receiver.disconnected(reason));
    }

    private final class Stream implements Transport {
        private final int id;

        Stream(int id) {
            this.id = id;
        }

        @Override
        public void send(ByteBuffer bytes) {
            if (transport != null) {
                announce(transport, bytes.remaining());
                transport.send(bytes);
            }
        }

        @Override
        public void lend(ByteBuffer bytes) {
            if (transport != null) {
                announce(transport, bytes.remaining());
                transport.lend(bytes);
            }
        }

        @Override
        public void flush() {
            if (transport != null) {
                transport.flush();
            }
        }

        @Override
        public void close() {
            receivers.remove(id);
            if (transport != null && id == 0) {
                transport.close();
                transport = null;
            } else if (transport != null) {
                announce(transport, END);
                transport.flush();
            }
        }

        private void announce(Transport shared, int length) {
            shared.lend(ByteBuffer.allocate(HEADER_BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(id)
                    .putInt(length)
                    .flip());
        }
    }
}
