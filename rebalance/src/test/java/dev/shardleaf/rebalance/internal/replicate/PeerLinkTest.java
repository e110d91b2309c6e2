package dev.shardleaf.rebalance.internal.replicate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.simulation.SimulatedClock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two ends of a link, whose bytes pass only when the test says so. */
class PeerLinkTest implements PeerLink.Listener {
    private static final int PARTITIONS = 5000;
    private static final int ORDERS_PER_FRAME = 2048; // For two tables.

    private final SimulatedClock clock = new SimulatedClock();
    private final Pipe up = new Pipe();
    private final Pipe down = new Pipe();
    private final List<Integer> ordered = new ArrayList<>();
    private final List<Integer> reported = new ArrayList<>();
    private final Report longest = longestReport();
    private PeerLink follower;

    @Test
    void moreOrdersGoOnlyOnceAllReportsOfTheLastHaveCome() {
        try (Store store = Store.builder().open()) {
            PeerLink leader = connect(store);
            IntStream.range(0, PARTITIONS).forEach(partition -> leader.order(1, Order.ASK, partition));

            leader.tend(clock.nanos());
            leader.tend(clock.nanos());
            up.deliverAllBut(0, follower);
            assertThat(ordered).hasSize(ORDERS_PER_FRAME);

            down.deliverAllBut(1, leader);
            leader.tend(clock.nanos());
            assertThat(reported).as("the first frames of a long answer").isNotEmpty();
            assertThat(up.pieces).isEmpty();

            while (!down.pieces.isEmpty()) {
                down.deliverAllBut(0, leader);
                up.deliverAllBut(0, follower);
                assertThat(ordered.size() - reported.size()).isLessThanOrEqualTo(ORDERS_PER_FRAME);
            }
            assertThat(reported)
                    .isEqualTo(IntStream.range(0, PARTITIONS).boxed().toList());
            store.verify();
        }
    }

    private PeerLink connect(Store store) {
        List<TransferTable> tables = Stream.of("a", "b")
                .map(name -> store.table(
                        name, Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(PARTITIONS)))
                .map(table -> new TransferStore(store).find(table.name()))
                .toList();
        PeerLink leader = PeerLink.dial(
                this, settings(1), tables, clock, new Peer(settings(2).self()), up);
        follower = PeerLink.accept(this, settings(2), tables, clock, down);
        while (!down.pieces.isEmpty()) {
            down.deliverAllBut(0, leader);
            up.deliverAllBut(0, follower);
        }
        return leader;
    }

    private static ReplicatorSettings settings(int port) {
        return new ReplicatorSettings(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port), Token.NONE, 1000, 1 << 20);
    }

    private static Report longestReport() {
        Stand stand = Stand.NONE;
        for (int term = 0; term < 20; term++) {
            stand = stand.promoted(0);
        }
        return new Report(Report.Kind.COPY, 0, List.of(stand, stand));
    }

    @Override
    public Peer joined(PeerLink link, InetSocketAddress address) {
        return new Peer(address);
    }

    @Override
    public void ordered(Peer peer, long number, Order order, int partition) {
        ordered.add(partition);
        follower.report(number, order, partition, longest);
    }

    @Override
    public void reported(Peer peer, long number, Order order, int partition, Report report) {
        reported.add(partition);
    }

    @Override
    public void ended(PeerLink link, Goodbye why) {
        throw new AssertionError(why.reason());
    }

    /** One direction of the connection. */
    private static final class Pipe implements Transport, Dialer {
        final ArrayDeque<ByteBuffer> pieces = new ArrayDeque<>();

        void deliverAllBut(int last, PeerLink to) {
            while (pieces.size() > last) {
                to.streams.received(pieces.removeFirst());
            }
        }

        @Override
        public void send(ByteBuffer bytes) {
            pieces.addLast(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip());
        }

        @Override
        public void lend(ByteBuffer bytes) {
            send(bytes);
        }

        @Override
        public void close() {}

        @Override
        public Transport dial(ByteReceiver receiver) {
            return this;
        }

        @Override
        public String name() {
            return "pipe";
        }
    }
}
