package dev.shardleaf.rebalance;

import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.replicate.Node;
import dev.shardleaf.rebalance.internal.replicate.ReplicatorSettings;
import dev.shardleaf.rebalance.internal.transport.Acceptor;
import dev.shardleaf.rebalance.internal.transport.Loop;
import dev.shardleaf.rebalance.internal.transport.NettyLoop;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the partitions of some tables where an {@link Assignment} puts them, on a cluster of stores. It copies, follows, hands off,
 * promotes the newest surviving copy, and drops what is no longer wanted. Membership and consensus stay with the host. It has one daemon
 * thread, and one connection to each peer. Thread-safe.
 *
 * <pre>{@code
 * try (Replicator node = Replicator.builder(store, "users", "orders").bind(address).start()) {
 *     membership.onChange((number, members) -> node.assign(Assignment.rendezvous(number, members, 2)));
 *     users.put(id, name);
 *     node.replicated(users, id).thenRun(() -> acknowledge(id));
 * }
 * }</pre>
 */
public final class Replicator implements AutoCloseable {
    private static final String THREAD_NAME = "shardleaf-replicator";

    private final List<TransferTable> tables;
    private final InetSocketAddress address;
    private final Loop loop;
    private final Node node;
    private volatile boolean closed;

    private Replicator(List<TransferTable> tables, InetSocketAddress address, Loop loop, Node node) {
        this.tables = tables;
        this.address = address;
        this.loop = loop;
        this.node = node;
    }

    /** Begins to describe a replicator of 1 to 255 tables with equal partition counts. Every node has the same, and names them in one order. */
    public static Builder builder(Store store, String... tables) {
        return new Builder(store, tables);
    }

    /** Returns this node's address in assignments, with the port that was chosen for it. */
    public InetSocketAddress address() {
        return address;
    }

    /**
     * Starts to work towards an assignment, and returns at once. One whose number is no greater than the last is ignored. A node that is
     * no member gives its copies up as the members take them over.
     */
    public void assign(Assignment assignment) {
        checkOpen();
        List<List<InetSocketAddress>> holders =
                IntStream.range(0, partitions()).mapToObj(assignment::holders).toList();
        loop.execute(() -> node.assign(assignment.number(), assignment.members(), holders));
    }

    /** Waits for the partition of a key, as {@link #replicated(int)} does. */
    public <K> CompletableFuture<Void> replicated(Table<K, ?> table, K key) {
        return replicated(partitionOf(table, key));
    }

    /**
     * Waits, without blocking a thread, until the backups have all that has been written to a partition here, in every table. Call it on
     * the thread that wrote, however much later: it fails if a write of that thread's has been rolled back since its last call. For other
     * threads it knows only whether the partition's last write has. The future completes on the replicator's thread, so use an async stage
     * for anything that blocks.
     *
     * @return a future that fails if this node is not or no longer the owner, or with {@link java.util.concurrent.TimeoutException} after
     *     the timeout. The write may then be lost, or not.
     */
    public CompletableFuture<Void> replicated(int partition) {
        return node.replicated(checked(partition));
    }

    /** Returns the node that owns a key now, as far as this one knows. It is empty while the key changes owner, or is lost. */
    public <K> Optional<InetSocketAddress> ownerOf(Table<K, ?> table, K key) {
        return ownerOf(partitionOf(table, key));
    }

    /** The same for a partition. */
    public Optional<InetSocketAddress> ownerOf(int partition) {
        return Optional.ofNullable(node.ownerOf(checked(partition)));
    }

    /** Returns how far this node has come, and which partitions have lost every copy. */
    public ReplicatorProgress progress() {
        return node.progress();
    }

    /**
     * Returns a future that completes once this node has done its part of the latest assignment. A node that is leaving then holds
     * nothing, and can be closed. It does not complete while a partition is lost.
     */
    public CompletableFuture<Void> settled() {
        CompletableFuture<Void> settled = new CompletableFuture<>();
        if (closed || !loop.execute(() -> node.awaitSettled(settled))) {
            settled.completeExceptionally(Node.closedException());
        }
        return settled;
    }

    /**
     * Gives up the rows of a {@linkplain ReplicatorProgress#lost lost} partition, and starts it empty, soon after this returns. It does
     * nothing unless the partition is still lost and is assigned to this node, so every node may be told.
     */
    public void startEmpty(int partition) {
        checkOpen();
        int lost = checked(partition);
        loop.execute(() -> node.startEmpty(lost));
    }

    /** Ends every connection, and seals the partitions that are owned here. It keeps their rows. Closing again does nothing. */
    @Override
    public void close() {
        Closures.refuseIfInside();
        closed = true;
        loop.stop();
    }

    private int partitions() {
        return tables.get(0).partitionCount();
    }

    private int checked(int partition) {
        if (partition < 0 || partition >= partitions()) {
            throw new IllegalArgumentException(
                    "The tables have partitions 0 to %d, and no partition %d.".formatted(partitions() - 1, partition));
        }
        return partition;
    }

    private <K> int partitionOf(Table<K, ?> table, K key) {
        for (int i = 0; i < tables.size(); i++) {
            if (tables.get(i).isOpenedAs(table)) {
                return table.partitionOf(key);
            }
        }
        throw new IllegalArgumentException(
                "Table '" + table.name() + "' is not replicated here. Name it in Replicator.builder, with its store.");
    }

    private void checkOpen() {
        if (closed) {
            throw Node.closedException();
        }
    }

    /** Describes a replicator. Nothing is bound or changed until it is started. */
    public static final class Builder {
        private static final int DEFAULT_TIMEOUT_MILLIS = 10_000;

        private final TransferStore store;
        private final List<String> names;
        private InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        private @Nullable InetSocketAddress advertised;
        private @Nullable SSLContext tls;
        private Token token = Token.NONE;
        private int timeoutMillis = DEFAULT_TIMEOUT_MILLIS;
        private long maxBacklogBytes = Arguments.defaultBacklogBytes();

        private Builder(Store store, String... tables) {
            this.store = new TransferStore(store);
            this.names = Arguments.tables(tables);
        }

        /** Sets where to listen. The default is a free port on loopback. Any other host needs {@link #tls} or a {@link #token}. */
        public Builder bind(InetSocketAddress address) {
            this.address = Arguments.resolved(address);
            return this;
        }

        /** Sets the address that the other nodes dial, and that assignments name. The default is the one that is bound. */
        public Builder advertise(InetSocketAddress address) {
            advertised = Arguments.reachable(address);
            return this;
        }

        /** Encrypts connections. The context holds this node's certificate, which names its host, and trusts those of the others. */
        public Builder tls(SSLContext context) {
            tls = Arguments.initialized(context);
            return this;
        }

        /** Sets the secret that the nodes prove to each other that they know. Without it or TLS, they use their user's. */
        public Builder token(String secret) {
            token = Token.of(secret);
            return this;
        }

        /** Sets how long a peer may be silent, and a write may wait for its backups: from 10 ms to 7 days, and 10 seconds by default. */
        public Builder timeout(Duration timeout) {
            timeoutMillis = Arguments.timeoutMillis(timeout);
            return this;
        }

        /** Sets how many bytes of changes may wait for one peer, as {@link SupplyServer.Builder#maxBacklogBytes} does. */
        public Builder maxBacklogBytes(long bytes) {
            maxBacklogBytes = Arguments.positive("maxBacklogBytes", bytes);
            return this;
        }

        /**
         * Starts to listen. No partition takes writes from now on until an assignment has made this node its owner.
         *
         * @throws IllegalArgumentException if a table is missing or has another partition count, or if the address is open to other
         *     machines and nothing guards it
         * @throws TransferException if the address cannot be bound
         */
        public Replicator start() {
            if (!address.getAddress().isLoopbackAddress() && tls == null && !token.isSet()) {
                throw new IllegalArgumentException(
                        "Nodes on other machines need a way to know each other. Set tls or a token.");
            }
            if (advertised == null && address.getAddress().isAnyLocalAddress()) {
                throw new IllegalArgumentException(
                        "No node can dial " + address + ". Bind one host, or advertise the one to dial.");
            }
            Closures.refuseIfInside();
            List<TransferTable> tables = names.stream().map(this::find).toList();
            if (tables.stream().map(TransferTable::partitionCount).distinct().count() > 1) {
                throw new IllegalArgumentException("The tables " + names
                        + " differ in their partition counts. Give each count its own replicator.");
            }
            Token secret = token.orDefault(tls != null);
            NettyLoop loop = new NettyLoop(THREAD_NAME, tls);
            try {
                return start(tables, secret, loop);
            } catch (RuntimeException e) {
                loop.stop();
                throw e;
            }
        }

        /** The node's address may be known only once it is bound. A peer that calls before there is a node calls again. */
        private Replicator start(List<TransferTable> tables, Token secret, NettyLoop loop) {
            CompletableFuture<Node> node = new CompletableFuture<>();
            InetSocketAddress bound = loop.listen(
                    address, transport -> node.isDone() ? node.join().accept(transport) : Acceptor.refuse(transport));
            InetSocketAddress self = advertised == null ? bound : advertised;
            ReplicatorSettings settings = new ReplicatorSettings(self, secret, timeoutMillis, maxBacklogBytes);
            node.complete(new Node(store, tables, settings, loop, loop::dialer, new ChunkPool()));
            loop.start(node.join());
            return new Replicator(tables, self, loop, node.join());
        }

        private TransferTable find(String name) {
            TransferTable table = store.find(name);
            if (table == null) {
                throw new IllegalArgumentException(
                        "The store has no table '" + name + "'. Create it first, alike on every node.");
            }
            return table;
        }
    }
}
