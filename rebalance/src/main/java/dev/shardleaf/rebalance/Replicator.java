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
 * Keeps the partitions of some tables where an {@link Assignment} puts them, on a cluster of stores. It copies, follows
 * and hands off partitions, promotes the newest surviving copy, and drops copies that are not wanted. Membership and
 * consensus stay with the host. Thread-safe.
 *
 * <pre>{@code
 * try (Replicator node = Replicator.builder(store, "users", "orders").bind(address).start()) {
 *     membership.onChange((number, members) -> node.assign(Assignment.rendezvous(number, members, 2)));
 *     users.put(id, name);
 *     node.replicated(users, id).thenRun(() -> acknowledge(id));
 * }
 * }</pre>
 *
 * <p>Do not call {@code own()} on its partitions. It closes itself if one of its tables is dropped or its store is
 * closed.
 *
 * <h2>How a partition starts</h2>
 *
 * <p>A partition that no node has ever had starts empty, half a second after the assignment. In tables with
 * {@code startOwning(false)} it counts as lost instead. A cluster in which every node has lost its data cannot tell
 * itself from a new cluster.
 *
 * <p>Rows that a node had before its replicator started become the partition's first rows. If several nodes had rows,
 * or the cluster has already written to the partition, the rows with the highest position are kept and the others are
 * discarded.
 *
 * <h2>Changes of owner</h2>
 *
 * <p>The old owner takes writes while the partition is copied to the next. Writes are then refused for a round trip or
 * two. If the owner fails, they are refused until the next assignment, and for up to a quarter of the timeout more if
 * it has merely gone silent. An owner that was paused or cut off may take writes for a while. No backup confirms them,
 * and it is sealed as soon as it reaches a peer.
 *
 * <h2>Resources</h2>
 *
 * <p>It has one daemon thread, and one connection to each peer. That thread stores everything that the node receives,
 * so a joining node fills at the speed of one core. Each frame in flight takes 512 KiB of direct memory, which is kept
 * for reuse. A write that goes to 1,000 peers at once may therefore take 500 MiB.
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

    /**
     * Begins to describe a replicator of 1 to 255 tables with equal partition counts. Every node must have the same
     * tables, and name them in the same order.
     */
    public static Builder builder(Store store, String... tables) {
        return new Builder(store, tables);
    }

    /** Returns this node's address in assignments, with the port that was chosen for it. */
    public InetSocketAddress address() {
        return address;
    }

    /**
     * Starts to work towards an assignment, and returns at once. An assignment whose number is no greater than the last
     * one's is ignored. A node that is not a member drops each of its copies once the assigned copies are complete.
     *
     * <p>Numbers may start again when the whole cluster restarts. A node that had been removed before that must come
     * back empty.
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
     * Waits, without blocking a thread, until the backups have everything that has been written to a partition on this
     * node, in every table. The future completes on the replicator's thread, so use an async stage for anything that
     * blocks. A write that changes nothing, such as removing an absent key, is confirmed like any other.
     *
     * <p>After a change of owner, the future waits until the backups have compared their rows with the new owner's.
     * After a backup has failed, it waits for the next assignment and for the new backup to be copied. While a backup
     * moves to another node, the old one goes on confirming writes.
     *
     * <p>Call this on the thread that wrote, at any later time and after any number of writes. If this node has
     * meanwhile lost the partition, and got it back without one of that thread's writes, the future fails. The node
     * does not know which keys were lost, so repeat every unconfirmed write to the partition. Calling once for each
     * written key, and repeating the writes that fail, has the same effect. For other threads' writes, the future waits
     * for those that the partition has, and fails only if the last one was lost.
     *
     * <p>A node that gets a partition back after 15 or more assignments cannot tell whether its earlier writes were
     * kept, and treats them as lost.
     *
     * @return a future that fails if this node is not the owner or stops being it, or with
     *     {@link java.util.concurrent.TimeoutException} after the timeout. The write may or may not have been kept.
     */
    public CompletableFuture<Void> replicated(int partition) {
        return node.replicated(checked(partition));
    }

    /**
     * Returns the node that owns a key, as far as this node knows. It is empty while the key changes owner, and while
     * its partition is lost.
     */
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
     * Returns a future that completes once this node has done its part of the latest assignment. A node that is leaving
     * then holds nothing, and can be closed. It does not complete while a partition is lost.
     */
    public CompletableFuture<Void> settled() {
        CompletableFuture<Void> settled = new CompletableFuture<>();
        if (closed || !loop.execute(() -> node.awaitSettled(settled))) {
            settled.completeExceptionally(Node.closedException());
        }
        return settled;
    }

    /**
     * Gives up the rows of a {@linkplain ReplicatorProgress#lost lost} partition, and starts it empty, soon after this
     * returns. It does nothing unless the partition is still lost and is assigned to this node, so every node may be
     * told.
     */
    public void startEmpty(int partition) {
        checkOpen();
        int lost = checked(partition);
        loop.execute(() -> node.startEmpty(lost));
    }

    /**
     * Ends every connection, and seals the partitions that this node owns. Their rows are kept, and a new replicator
     * continues from them, even after the store is reopened. Closing again does nothing.
     */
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

        /**
         * Sets where to listen. The default is a free port on loopback. Any other host needs {@link #tls} or a
         * {@link #token}.
         */
        public Builder bind(InetSocketAddress address) {
            this.address = Arguments.resolved(address);
            return this;
        }

        /** Sets the address that the other nodes dial, and that assignments name. The default is the bound address. */
        public Builder advertise(InetSocketAddress address) {
            advertised = Arguments.reachable(address);
            return this;
        }

        /**
         * Encrypts connections. Every node both dials and listens, so the context must hold a certificate that names
         * this node's host, and must trust the certificates of the other nodes.
         */
        public Builder tls(SSLContext context) {
            tls = Arguments.initialized(context);
            return this;
        }

        /**
         * Sets the secret that the nodes prove to each other that they know. Without {@link #tls}, the default is
         * {@linkplain SupplyServer.Builder#token the user's secret}.
         */
        public Builder token(String secret) {
            token = Token.of(secret);
            return this;
        }

        /**
         * Sets how long a peer may be silent, and how long a write may wait for its backups: from 10 ms to 7 days, and
         * 10 seconds by default.
         */
        public Builder timeout(Duration timeout) {
            timeoutMillis = Arguments.timeoutMillis(timeout);
            return this;
        }

        /**
         * Sets how many bytes of changes may wait for one peer, as {@link SupplyServer.Builder#maxBacklogBytes} does. A
         * peer that falls further behind catches up by comparing its rows with the owner's.
         */
        public Builder maxBacklogBytes(long bytes) {
            maxBacklogBytes = Arguments.positive("maxBacklogBytes", bytes);
            return this;
        }

        /**
         * Starts to listen. No partition takes writes from now on until an assignment has made this node its owner.
         *
         * @throws IllegalArgumentException if a table is missing or has another partition count, or if the address is
         *     open to other machines and nothing guards it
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

        /**
         * The node's address may be known only once it is bound. A peer that calls before there is a node calls again.
         */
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
