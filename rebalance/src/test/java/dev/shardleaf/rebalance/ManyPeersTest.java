package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.replicate.Node;
import dev.shardleaf.rebalance.internal.replicate.ReplicatorSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.NettyLoop;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.simulation.SimulatedClock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One replicator, and more peers than a supply server takes. They are real nodes on sockets of their own, but share one thread. */
class ManyPeersTest extends TwoNodes {
    private static final int PEERS = Boolean.getBoolean("shardleaf.long") ? 1000 : 70;
    private static final int PARTITIONS = 2;
    private static final String SECRET = "of this test";

    private final NettyLoop loop = new NettyLoop("peers", null);
    private final ChunkPool chunks = new ChunkPool();
    private final List<Node> peers = new ArrayList<>();
    private final List<InetSocketAddress> members = new ArrayList<>();

    @Test
    void aNodeHasOneThreadForAllItsBackups() {
        Table<Long, String> users = load(source, PARTITIONS, 10);
        List<Store> stores = IntStream.range(0, PEERS)
                .mapToObj(peer -> newStore(Store.builder().maxMemory(1 << 20)))
                .toList();
        closeLater(loop::stop);
        stores.forEach(this::addPeer);
        loop.start(new AllPeers());
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Replicator hub =
                closeLater(Replicator.builder(source, USERS).token(SECRET).start());
        members.add(0, hub.address());

        hub.assign(Assignment.of(1, members, partition -> members));
        // The backups are not told of each other, which spares this JVM a connection for each pair of them.
        loop.execute(() -> peers.forEach(peer ->
                peer.assign(1, Set.of(hub.address()), Collections.nCopies(PARTITIONS, List.of(hub.address())))));
        hub.settled().join();
        users.put(1L, "to all");
        hub.replicated(users, 1L).join();

        stores.forEach(store -> assertSame(users, users(store)));
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filteredOn(name -> name.matches("shardleaf-(replicator|demander|channel).*"))
                .containsExactly("shardleaf-replicator");
    }

    @Test
    void aThousandPeersMayCallAtOnce() {
        closeLater(loop::stop);
        load(source, PARTITIONS, 0);
        TransferStore tables = new TransferStore(source);
        List<InetSocketAddress> all = IntStream.rangeClosed(1, 1000)
                .mapToObj(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .toList();
        SimulatedClock clock = new SimulatedClock();
        ReplicatorSettings settings = new ReplicatorSettings(all.get(0), Token.NONE, 1000, 1 << 20);
        Node node = new Node(tables, List.of(tables.find(USERS)), settings, clock, peer -> null, chunks);
        node.assign(1, Set.copyOf(all), Collections.nCopies(PARTITIONS, all));
        SupplierSettings overLinks = new SupplierSettings(Token.NONE, 1000, 1 << 20, Integer.MAX_VALUE);
        Supplier supplier = new Supplier(tables, overLinks, clock, chunks);
        Callers callers = new Callers();

        for (int i = 0; i < all.size(); i++) {
            node.accept(callers);
            supplier.accept(callers);
        }

        assertThat(callers.sentAway).isZero();
        node.close();
        supplier.close();
    }

    private void addPeer(Store store) {
        load(store, PARTITIONS, 0);
        AtomicReference<Node> node = new AtomicReference<>();
        InetSocketAddress address = loop.listen(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                transport -> node.get().accept(transport));
        TransferStore tables = new TransferStore(store);
        ReplicatorSettings settings = new ReplicatorSettings(address, Token.of(SECRET), 10_000, 1 << 20);
        node.set(new Node(tables, List.of(tables.find(USERS)), settings, loop, loop::dialer, chunks));
        peers.add(node.get());
        members.add(address);
    }

    private final class AllPeers implements Machine {
        @Override
        public long poll() {
            return peers.stream().mapToLong(Node::poll).min().orElseThrow();
        }

        @Override
        public void close() {
            peers.forEach(Node::close);
        }
    }

    private static final class Callers implements Transport {
        int sentAway;

        @Override
        public void send(ByteBuffer bytes) {}

        @Override
        public void lend(ByteBuffer bytes) {}

        @Override
        public void close() {
            sentAway++;
        }
    }
}
