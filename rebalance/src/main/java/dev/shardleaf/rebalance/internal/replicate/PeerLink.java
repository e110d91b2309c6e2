package dev.shardleaf.rebalance.internal.replicate;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Multiplexer;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.FieldReader;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one connection between two replicators. It proves the token, and carries orders and reports itself, and each side's transfer in a
 * stream of its own.
 */
final class PeerLink extends Connection {
    /** What a link tells its node. */
    interface Listener {
        /** Returns the peer that has this address, if the link is to be its connection. Otherwise it throws. */
        Peer joined(PeerLink link, InetSocketAddress address);

        void ordered(Peer peer, long number, Order order, int partition);

        void reported(Peer peer, long number, Order order, int partition, Report report);

        void ended(PeerLink link, Goodbye why);
    }

    private record Command(long number, Order order, int partition) {}

    private static final long SESSION = 1;

    /** Orders go a frame at a time, for so many copies of a table, so that their reports cannot swamp the link. */
    private static final int COPIES_PER_FRAME = 4096;

    /** The number of the REPORTS frame that ends an answer. */
    private static final long LAST = 1;

    /** A quarter of the timeout is two heartbeats. */
    private static final int IMPATIENCE = 4;

    final Multiplexer streams;
    final boolean dialled;

    /** The node that was dialled, or has joined. */
    @Nullable
    Peer peer;

    private final Listener node;
    private final ReplicatorSettings settings;
    private final List<TransferTable> tables;
    private final byte[] nonce;
    private final ArrayDeque<Command> orders = new ArrayDeque<>();
    private final FieldWriter reports = new FieldWriter();
    private byte @Nullable [] greeting;
    private boolean awaitsAnswer;

    private PeerLink(
            Listener node,
            ReplicatorSettings settings,
            List<TransferTable> tables,
            Scheduler scheduler,
            @Nullable Peer peer) {
        super(scheduler, FrameReader.forSupplier());
        this.node = node;
        this.settings = settings;
        this.tables = tables;
        this.peer = peer;
        dialled = peer != null;
        nonce = settings.token().nonce();
        streams = new Multiplexer(this, dialled);
    }

    static PeerLink dial(
            Listener node,
            ReplicatorSettings settings,
            List<TransferTable> tables,
            Scheduler scheduler,
            Peer peer,
            Dialer dialer) {
        PeerLink link = new PeerLink(node, settings, tables, scheduler, peer);
        link.open(link.streams.open(dialer.dial(link.streams)));
        return link;
    }

    static PeerLink accept(
            Listener node,
            ReplicatorSettings settings,
            List<TransferTable> tables,
            Scheduler scheduler,
            Transport transport) {
        PeerLink link = new PeerLink(node, settings, tables, scheduler, null);
        link.open(link.streams.open(transport));
        link.send(link.fields().putBytes(link.nonce).toFrame(FrameType.GREETING, 0, 0));
        return link;
    }

    void order(long number, Order order, int partition) {
        orders.addLast(new Command(number, order, partition));
    }

    void report(long number, Order order, int partition, Report report) {
        report.writeTo(reports.putLong(number).putInt(order.code()).putInt(partition));
        if (reports.size() > FrameHeader.FRAME_BYTES / 2) {
            sendReports(0);
        }
    }

    /** Sends what has gathered, and ends the link if the peer has been silent. One that is no member has likely failed, and holds up claims. */
    void tend(long now) {
        long patience = settings.timeoutNanos() / (peer == null || peer.isMember ? 1 : IMPATIENCE);
        if (now - heardAt() >= patience) {
            end(new Goodbye(true, "the peer was silent for " + patience / 1_000_000 + " ms"));
        } else if (isEstablished()) {
            sendOrders();
            if (untilHeartbeat() <= 0) {
                acknowledge(0, fields());
            }
        }
    }

    private void sendOrders() {
        if (!awaitsAnswer && !orders.isEmpty()) {
            FieldWriter out = fields();
            for (int copies = 0; copies < COPIES_PER_FRAME && !orders.isEmpty(); copies += tables.size()) {
                Command next = orders.removeFirst();
                out.putLong(next.number()).putInt(next.order().code()).putInt(next.partition());
            }
            send(out.toFrame(FrameType.ORDERS, SESSION, 0));
            awaitsAnswer = true;
        }
    }

    private void sendReports(long frameNumber) {
        send(reports.toFrame(FrameType.REPORTS, SESSION, frameNumber));
        reports.clear();
    }

    @Override
    protected void handshake(FrameReader frame) {
        Token token = settings.token();
        FieldReader in = frame.fields();
        if (peer != null && greeting == null && frame.type() == FrameType.GREETING) {
            greeting = in.getBytes();
            FieldWriter join = fields().putBytes(nonce).putBytes(token.proof(FrameType.JOIN, greeting, nonce));
            join.putInt(settings.timeoutMillis()).putString(describeTables());
            send(write(peer.address, write(settings.self(), join)).toFrame(FrameType.JOIN, 0, 0));
        } else if (peer != null && greeting != null && frame.type() == FrameType.WELCOME) {
            token.check(in.getBytes(), FrameType.WELCOME, greeting, nonce);
            establish(SESSION, settings.timeoutMillis(), in.getInt("timeout", 1, Integer.MAX_VALUE));
            node.joined(this, peer.address);
        } else if (!dialled && frame.type() == FrameType.JOIN) {
            welcome(in);
        } else {
            throw WireException.violation("a " + frame.type() + " frame came before the handshake had ended");
        }
    }

    private void welcome(FieldReader in) {
        byte[] peerNonce = in.getBytes();
        settings.token().check(in.getBytes(), FrameType.JOIN, nonce, peerNonce);
        int peerTimeoutMillis = in.getInt("timeout", 1, Integer.MAX_VALUE);
        String peerTables = in.getString();
        if (!peerTables.equals(describeTables())) {
            throw WireException.violation("one node replicates %s and the other %s; give both the same tables"
                    .formatted(peerTables, describeTables()));
        }
        InetSocketAddress from = readAddress(in);
        InetSocketAddress to = readAddress(in);
        if (!to.equals(settings.self())) {
            throw WireException.violation("the node at %s calls itself %s; have it advertise its address in assignments"
                    .formatted(to, settings.self()));
        }
        peer = node.joined(this, from);
        FieldWriter welcome = fields().putBytes(settings.token().proof(FrameType.WELCOME, nonce, peerNonce));
        send(welcome.putInt(settings.timeoutMillis()).toFrame(FrameType.WELCOME, SESSION, 0));
        establish(SESSION, settings.timeoutMillis(), peerTimeoutMillis);
    }

    @Override
    protected void handle(FrameReader frame) {
        FieldReader in = frame.fields();
        while (isOpen() && in.hasRemaining()) {
            long number = in.getLong();
            Order order = Order.readFrom(in);
            int partition = in.getInt("partition", 0, tables.get(0).partitionCount() - 1);
            if (frame.type() == FrameType.ORDERS) {
                node.ordered(requireNonNull(peer), number, order, partition);
            } else {
                node.reported(requireNonNull(peer), number, order, partition, Report.readFrom(in, tables.size()));
            }
        }
        if (frame.type() == FrameType.ORDERS) {
            sendReports(LAST);
        } else if (frame.type() == FrameType.REPORTS && frame.number() == LAST) {
            awaitsAnswer = false;
            sendOrders();
        }
    }

    @Override
    protected void failed(Throwable cause) {
        end(new Goodbye(false, "the replicator failed: " + Reasons.of(cause)));
    }

    @Override
    protected void ended(Goodbye why) {
        node.ended(this, why);
    }

    private String describeTables() {
        return tables.stream().map(TransferTable::name).toList() + " in "
                + tables.get(0).partitionCount() + " partitions";
    }

    private static FieldWriter write(InetSocketAddress address, FieldWriter out) {
        return out.putBytes(address.getAddress().getAddress()).putInt(address.getPort());
    }

    private static InetSocketAddress readAddress(FieldReader in) {
        try {
            return new InetSocketAddress(InetAddress.getByAddress(in.getBytes()), in.getInt("port", 0, 0xFFFF));
        } catch (UnknownHostException e) {
            throw WireException.violation("an address has neither 4 nor 16 bytes");
        }
    }
}
