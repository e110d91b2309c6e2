package dev.shardleaf.rebalance.internal.transport;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A transport over a blocking channel: a host's own, or a plain socket to a supplier. One thread reads and one writes, so the channel
 * may block for as long as it likes while the machine keeps its deadlines. The reader fills one buffer while the machine takes the other.
 */
public final class ChannelTransport implements Transport {
    private static final int READ_BYTES = 256 << 10;

    /** A demander that is behind takes several frames at a time, since handing a buffer over costs a fresh JVM as much as reading it. Direct memory is limited as the heap is. */
    private static final int SOCKET_READ_BYTES =
            (int) Math.max(READ_BYTES, Math.min(2 << 20, Runtime.getRuntime().maxMemory() / 512));

    private static final String CLOSED = "the link was closed";
    private static final ByteBuffer END = ByteBuffer.allocate(0);

    private final Loop loop;
    private final BlockingQueue<ByteBuffer> outgoing = new LinkedBlockingQueue<>();
    private final AtomicLong pendingBytes = new AtomicLong();
    private final AtomicBoolean ended = new AtomicBoolean();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CountDownLatch readerDone = new CountDownLatch(1);
    private final Thread reader;
    private final Thread writer = Loop.daemon("shardleaf-channel-writer", this::writeAll);
    private volatile @Nullable ByteChannel channel;
    private volatile @Nullable ByteReceiver receiver;

    private ChannelTransport(Loop loop, Callable<ByteChannel> opener) {
        this.loop = loop;
        this.reader = Loop.daemon("shardleaf-channel-reader", () -> openAndRead(opener));
    }

    public static Dialer dialer(Loop loop, Callable<ByteChannel> connector, String name) {
        return new Dialer() {
            @Override
            public Transport dial(ByteReceiver receiver) {
                ChannelTransport transport = new ChannelTransport(loop, connector);
                transport.start(receiver);
                return transport;
            }

            @Override
            public String name() {
                return name;
            }
        };
    }

    /** Dials with the JDK's socket. Loading netty would take a fresh JVM about as long as receiving a million rows. */
    public static Dialer dialer(Loop loop, InetSocketAddress address) {
        return dialer(loop, () -> connect(address), address.getHostString() + ":" + address.getPort());
    }

    private static ByteChannel connect(InetSocketAddress address) throws IOException {
        SocketChannel socket = SocketChannel.open(
                address.isUnresolved()
                        ? new InetSocketAddress(InetAddress.getByName(address.getHostString()), address.getPort())
                        : address);
        try {
            return socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Hands the channel to the acceptor. Returns false if the loop has stopped. */
    public static boolean serve(Loop loop, ByteChannel channel, Acceptor acceptor) {
        ChannelTransport transport = new ChannelTransport(loop, () -> channel);
        transport.channel = channel;
        return loop.execute(() -> transport.start(acceptor.accept(transport)));
    }

    private void start(ByteReceiver receiver) {
        this.receiver = receiver;
        reader.start();
    }

    @Override
    public void send(ByteBuffer bytes) {
        lend(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip());
    }

    @Override
    public void lend(ByteBuffer bytes) {
        if (pendingBytes.addAndGet(bytes.remaining()) > MAX_PENDING_BYTES) {
            close();
        } else {
            outgoing.add(bytes);
        }
    }

    @Override
    public void close() {
        outgoing.add(END);
        if (!ended.get() && !closing.getAndSet(true)) {
            try {
                loop.startCloser(this::linger);
            } catch (OutOfMemoryError noThread) {
                end(CLOSED);
            }
        }
    }

    /** Gives the last bytes time to drain, if there is a channel for them. The JDK's shared timer would keep our class loader. */
    private void linger() {
        if (channel != null) {
            awaitReader();
        }
        end(CLOSED);
        awaitReader();
    }

    private void awaitReader() {
        try {
            boolean unused = readerDone.await(LINGER_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void openAndRead(Callable<ByteChannel> opener) {
        try (ByteChannel opened = opener.call()) {
            channel = opened;
            writer.start();
            readAll(opened);
            end(Reasons.CLOSED_BY_PEER);
        } catch (Exception | OutOfMemoryError e) {
            end(Reasons.of(e));
        } finally {
            readerDone.countDown();
            outgoing.add(END);
        }
    }

    private void readAll(ByteChannel source) throws IOException, InterruptedException {
        Delivery[] deliveries = {new Delivery(source), new Delivery(source)};
        for (int next = 0; deliveries[next].readFrom(source); ) {
            next = 1 - next;
        }
    }

    /** A buffer on its way from the reader to the machine. */
    private final class Delivery implements Runnable {
        private final ByteBuffer buffer;
        private final Semaphore consumed = new Semaphore(1);

        /** The JDK would copy a socket's bytes once more to get them on the heap. A host's channel may expect an array. */
        Delivery(ByteChannel source) {
            buffer = source instanceof SocketChannel
                    ? ByteBuffer.allocateDirect(SOCKET_READ_BYTES)
                    : ByteBuffer.allocate(READ_BYTES);
        }

        /** Waits for the machine to finish with the buffer, refills it and hands it over. Returns false at the end. */
        boolean readFrom(ByteChannel source) throws IOException, InterruptedException {
            consumed.acquire();
            if (ended.get() || source.read(buffer.clear()) < 0) {
                return false;
            }
            if (loop.execute(this)) {
                return true;
            }
            consumed.release();
            return closing.get(); // The loop has stopped, and ending now would cut its last bytes off.
        }

        @Override
        public void run() {
            try {
                receiver().received(buffer.flip());
            } finally {
                consumed.release();
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // END is a marker.
    private void writeAll() {
        ByteChannel target = requireNonNull(channel);
        try {
            for (ByteBuffer bytes = outgoing.take(); bytes != END; bytes = outgoing.take()) {
                while (bytes.hasRemaining()) {
                    pendingBytes.addAndGet(-target.write(bytes));
                }
            }
            end(CLOSED);
        } catch (IOException | InterruptedException | RuntimeException e) {
            end(Reasons.of(e));
        }
    }

    private ByteReceiver receiver() {
        return requireNonNull(receiver);
    }

    private void end(String reason) {
        if (ended.getAndSet(true)) {
            return;
        }
        loop.execute(() -> receiver().disconnected(reason));
        ByteChannel opened = channel;
        try {
            if (opened != null) {
                opened.close();
            }
        } catch (IOException alreadyBroken) {
            // The machine has been told why the transport ended, and this adds nothing.
        } finally {
            reader.interrupt(); // Not every channel wakes its callers when it is closed.
            writer.interrupt();
        }
    }
}
