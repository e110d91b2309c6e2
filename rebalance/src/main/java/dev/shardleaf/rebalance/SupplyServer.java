package dev.shardleaf.rebalance;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardleaf.Store;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.transport.ChannelTransport;
import dev.shardleaf.rebalance.internal.transport.Loop;
import dev.shardleaf.rebalance.internal.transport.NettyLoop;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the complete partitions of a store's tables to {@link Transfer}s, up to 64 at once. It runs on one daemon
 * thread, and never makes the store's writers wait for a demander. Thread-safe.
 *
 * <p>The transfers are served in rotation, one frame at a time. For each, the server holds direct memory for 10 frames
 * of 512 KiB and for {@link Builder#maxBacklogBytes} of changes. Either can be exceeded by one row. On the heap it
 * holds one frame, or one row if that is longer, and the sketches of up to 16 partitions that are being compared.
 *
 * <p>While a partition is copied or followed, it takes one writer at a time, and writers wait while a frame is filled
 * from it. Readers do not wait.
 */
public final class SupplyServer implements AutoCloseable {
    private static final String THREAD_NAME = "shardleaf-supplier";

    private final TransferStore store;
    private final Loop loop;
    private final Supplier supplier;
    private final @Nullable InetSocketAddress address;
    private volatile boolean closed;

    private SupplyServer(TransferStore store, Loop loop, Supplier supplier, @Nullable InetSocketAddress address) {
        this.store = store;
        this.loop = loop;
        this.supplier = supplier;
        this.address = address;
    }

    /** Begins to describe a server for the store. */
    public static Builder builder(Store store) {
        return new Builder(new TransferStore(store));
    }

    /**
     * Returns the address that the server listens on, with the port that was chosen for it.
     *
     * @throws IllegalStateException if it was started without a socket
     */
    public InetSocketAddress address() {
        checkOpen();
        if (address == null) {
            throw new IllegalStateException("The server was started without a socket, so it has no address.");
        }
        return address;
    }

    /**
     * Serves the demander at the other end of a channel from the host's own transport, and returns at once. The token
     * applies to it; TLS does not.
     *
     * @param channel a blocking channel that one thread can read while another writes. The server closes it.
     */
    public void serve(ByteChannel channel) {
        requireNonNull(channel, "channel");
        checkOpen();
        if (!ChannelTransport.serve(loop, channel, supplier)) {
            throw closedException();
        }
    }

    /** Waits for one backup, as {@link #awaitBackups} does for several. */
    public CompletableFuture<Void> awaitBackup(String table, int partition, long position, Duration timeout) {
        return awaitBackups(table, partition, position, 1, timeout);
    }

    /**
     * Waits, without blocking a thread, until this many following transfers have every row of the partition, with
     * the position applied. A host writes, reads the partition's position, and acknowledges the write when the future
     * completes. That happens on the server's thread, or after a timeout on one of the JDK's, so use an async stage for
     * anything that blocks.
     *
     * <p>It says nothing about a key that the host has written to the copy itself, which the supply never touches.
     *
     * @return a future that fails with {@link java.util.concurrent.TimeoutException} after the timeout, or with
     *     {@link IllegalStateException} if the server closes
     * @throws IllegalArgumentException if the store has no such table or partition
     */
    public CompletableFuture<Void> awaitBackups(
            String table, int partition, long position, int backups, Duration timeout) {
        checkOpen();
        Arguments.positive("The number of backups", backups);
        if (position < 0) {
            throw new IllegalArgumentException("The position is " + position + ", and must not be negative.");
        }
        TransferTable found = store.find(requireNonNull(table, "table"));
        if (found == null) {
            throw new IllegalArgumentException("The store has no table '" + table + "'.");
        }
        if (partition < 0 || partition >= found.partitionCount()) {
            throw new IllegalArgumentException("Table '" + table + "' has no partition " + partition + ".");
        }
        CompletableFuture<Void> applied =
                new CompletableFuture<Void>().orTimeout(Arguments.waitNanos(timeout), NANOSECONDS);
        if (!loop.execute(() -> supplier.awaitBackups(found, partition, position, backups, applied))) {
            applied.completeExceptionally(closedException());
        }
        return applied;
    }

    private void checkOpen() {
        if (closed) {
            throw closedException();
        }
    }

    private static IllegalStateException closedException() {
        return new IllegalStateException("The supply server is closed.");
    }

    /**
     * Stops listening and ends every transfer's connection. A partition that was sealed stays sealed. It waits up to 30
     * seconds for the server's thread. Closing again does nothing.
     */
    @Override
    public void close() {
        closed = true;
        loop.stop();
    }

    /** Describes a server. Nothing is bound until it is started. */
    public static final class Builder {
        private static final int MAX_TRANSFERS = 64;

        private final TransferStore store;
        private InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        private @Nullable SSLContext tls;
        private Token token = Token.NONE;
        private boolean allowInsecure;
        private int timeoutMillis = Arguments.DEFAULT_TIMEOUT_MILLIS;
        private long maxBacklogBytes = Arguments.defaultBacklogBytes();

        private Builder(TransferStore store) {
            this.store = store;
        }

        /**
         * Sets where to listen. The default is a free port on loopback. Any other host needs {@link #tls}, a {@link
         * #token} or {@link #allowInsecure}.
         */
        public Builder bind(InetSocketAddress address) {
            this.address = Arguments.resolved(address);
            return this;
        }

        /** Encrypts connections, and admits only demanders with a certificate that the context trusts. */
        public Builder tls(SSLContext context) {
            tls = Arguments.initialized(context);
            return this;
        }

        /**
         * Admits only demanders that know this secret. The secret is never sent, and it does not encrypt the rows.
         *
         * <p>Without {@link #tls} or {@link #allowInsecure}, the default is the text in {@code .shardleaf/token} under
         * the {@code user.home} property, which each start reads. The first node that needs the file creates it, with
         * 256 random bits, readable only by its owner. To share the secret, copy the file with mode 600 or pass its
         * text to this method. A byte order mark, and white space around the text, are ignored.
         *
         * <p>Starting throws a {@link TransferException} if the file is open to other users, empty, unreadable, not
         * text, or over 4 KiB. On Windows the file inherits the access list of the home directory, which is not
         * checked. If the file cannot be created, the JVM logs one warning and uses a random secret, so nodes in other
         * processes need a token.
         */
        public Builder token(String secret) {
            token = Token.of(secret);
            return this;
        }

        /**
         * Allows a server with neither TLS nor a token, on any address. It then does not ask for the default secret,
         * even on loopback, so anyone who can connect may read and seal partitions.
         */
        public Builder allowInsecure(boolean allow) {
            allowInsecure = allow;
            return this;
        }

        /**
         * Sets how long a silent or disconnected demander is kept, ready to resume: from 10 ms to 7 days, and 30
         * seconds by default.
         */
        public Builder timeout(Duration timeout) {
            timeoutMillis = Arguments.timeoutMillis(timeout);
            return this;
        }

        /**
         * Sets how many bytes of changes may wait for one demander. One that falls further behind starts over. The
         * default is 64 MiB, or a quarter of the maximum heap if that is less.
         */
        public Builder maxBacklogBytes(long bytes) {
            maxBacklogBytes = Arguments.positive("maxBacklogBytes", bytes);
            return this;
        }

        /**
         * Starts to listen.
         *
         * @throws IllegalArgumentException if the address is open to other machines and nothing guards it
         * @throws TransferException if the address cannot be bound, or the file of the default secret is refused
         */
        public SupplyServer start() {
            if (!address.getAddress().isLoopbackAddress() && tls == null && !token.isSet() && !allowInsecure) {
                throw new IllegalArgumentException("Anyone who can reach " + address.getHostString()
                        + " could read the store. Set tls or a token, bind loopback, or call allowInsecure(true).");
            }
            store.checkOpen();
            SupplierSettings settings = settings();
            NettyLoop loop = new NettyLoop(THREAD_NAME, tls);
            Supplier supplier = startSupplier(loop, settings);
            return new SupplyServer(store, loop, supplier, loop.listen(address, supplier));
        }

        /** Starts a server that only {@link SupplyServer#serve serves} the host's own channels, and needs no netty. */
        public SupplyServer startWithoutSocket() {
            if (tls != null) {
                throw new IllegalArgumentException("TLS covers only the server's socket. Secure your own transport.");
            }
            store.checkOpen();
            SupplierSettings settings = settings();
            Loop loop = Loop.withoutNetty(THREAD_NAME);
            return new SupplyServer(store, loop, startSupplier(loop, settings), null);
        }

        private SupplierSettings settings() {
            Token secret = token.orDefault(tls != null || allowInsecure);
            secret.warmUp();
            return new SupplierSettings(secret, timeoutMillis, maxBacklogBytes, MAX_TRANSFERS);
        }

        private Supplier startSupplier(Loop loop, SupplierSettings settings) {
            Supplier supplier = new Supplier(store, settings, loop, new ChunkPool());
            loop.start(supplier);
            return supplier;
        }
    }
}
