package dev.shardleaf.rebalance.simulation;

import dev.shardleaf.rebalance.internal.transport.Acceptor;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Transport;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** A clock, and connections between nodes that deliver late and in pieces, or are cut, as a seed decides. */
final class Wires extends SimulatedClock {
    private final SplittableRandom random;
    private final Map<InetSocketAddress, Acceptor> listening = new HashMap<>();
    private final List<Wire> wires = new ArrayList<>();
    private final Set<InetSocketAddress> stopped = new HashSet<>();

    Wires(SplittableRandom random) {
        this.random = random;
    }

    void listen(InetSocketAddress node, Acceptor acceptor) {
        listening.put(node, acceptor);
    }

    /** Ends a node's connections. Some of what it has sent may still arrive. */
    void kill(InetSocketAddress node) {
        listening.remove(node);
        stopped.remove(node);
        for (Wire wire : wires) {
            if (wire.to.equals(node)) {
                wire.receiver = null;
                wire.reverse.cut();
            }
        }
    }

    void setStopped(InetSocketAddress node, boolean isStopped) {
        if (isStopped) {
            stopped.add(node);
        } else {
            stopped.remove(node);
        }
    }

    boolean isStopped(InetSocketAddress node) {
        return stopped.contains(node);
    }

    void cutOne() {
        if (!wires.isEmpty()) {
            Wire wire = wires.get(random.nextInt(wires.size()));
            wire.cut();
            wire.reverse.cut();
        }
    }

    void stallOne(int millis) {
        if (!wires.isEmpty()) {
            wires.get(random.nextInt(wires.size())).stalledUntil = nanos() + millis * 1_000_000L;
        }
    }

    int connections() {
        return (int) wires.stream().filter(wire -> !wire.closed).count() / 2;
    }

    Dialer dialer(InetSocketAddress from, InetSocketAddress to) {
        return new Dialer() {
            @Override
            public Transport dial(ByteReceiver receiver) {
                Wire up = new Wire(to);
                Wire down = new Wire(from);
                up.reverse = down;
                down.reverse = up;
                up.isUnanswered = true;
                down.receiver = receiver;
                wires.addAll(List.of(up, down));
                return up;
            }

            @Override
            public String name() {
                return to.toString();
            }
        };
    }

    void deliverSome() {
        for (Wire wire : List.copyOf(wires)) {
            if (nanos() >= wire.stalledUntil && !stopped.contains(wire.to) && random.nextInt(4) > 0) {
                wire.deliver();
            }
        }
    }

    /** One direction of a connection. */
    private final class Wire implements Transport {
        private final InetSocketAddress to;
        private final ArrayDeque<ByteBuffer> pieces = new ArrayDeque<>();
        private Wire reverse;
        private ByteReceiver receiver;
        private long stalledUntil;
        private boolean isUnanswered;
        private boolean closed;

        Wire(InetSocketAddress to) {
            this.to = to;
        }

        @Override
        public void send(ByteBuffer bytes) {
            if (!closed) {
                pieces.addLast(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip());
            }
        }

        @Override
        public void lend(ByteBuffer bytes) {
            send(bytes);
        }

        @Override
        public void close() {
            closed = true;
        }

        void cut() {
            closed = true;
            for (int lost = random.nextInt(pieces.size() + 1); lost > 0; lost--) {
                pieces.removeLast();
            }
        }

        void deliver() {
            if (isUnanswered) {
                isUnanswered = false;
                receiver = listening.containsKey(to) ? listening.get(to).accept(reverse) : null;
                reverse.closed |= receiver == null;
            }
            for (int left = random.nextInt(2 * pieces.size() + 2); left > 0 && !pieces.isEmpty(); left--) {
                ByteBuffer piece = pieces.removeFirst();
                int cut = random.nextInt(piece.limit() + 1);
                if (receiver != null) {
                    receiver.received(piece.slice(0, cut));
                    receiver.received(piece.slice(cut, piece.limit() - cut));
                }
            }
            if (closed && pieces.isEmpty() && wires.remove(this) && receiver != null) {
                receiver.disconnected("the connection was cut");
            }
        }
    }
}
