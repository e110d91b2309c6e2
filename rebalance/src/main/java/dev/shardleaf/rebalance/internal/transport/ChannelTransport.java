package dev.shardleaf.rebalance.internal.transport;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A transport over a host's blocking channel. One thread reads and one writes, so the host's code may block for as long as
 * it likes while the machine keeps its deadlines.
 */
public final class ChannelTransport implements Transport {
    private static final int READ_BYTES = 128 << 10;
    private static final String CLOSED = "the link was closed";
    private static final ByteBuffer END = ByteBuffer.allocate(0);

    private final Loop loop;
    private final BlockingQueue<ByteBuffer> outgoing = new LinkedBlockingQueue<>();
    private final AtomicLong pendingBytes = new AtomicLong();
    private final AtomicBoolean ended = new AtomicBoolean();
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

    /** Hands the channel to the acceptor. Returns false if the loop has stopped. */
    public static boolean serve(Loop loop, ByteChannel channel, Acceptor acceptor) {
        ChannelTransport transport = new ChannelTransport(loop, () -> channel);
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
        CompletableFuture.delayedExecutor(LINGER_MILLIS, MILLISECONDS).execute(() -> end(CLOSED));
    }

    private void openAndRead(Callable<ByteChannel> opener) {
        try (ByteChannel opened = opener.call()) {
            channel = opened;
            writer.start();
            readAll(opened);
            end(Reasons.CLOSED_BY_PEER);
        } catch (Exception e) {
            end(Reasons.of(e));
        } finally {
            outgoing.add(END);
        }
    }

    private void readAll(ByteChannel source) throws IOException, InterruptedException {
        ByteBuffer buffer = ByteBuffer.allocate(READ_BYTES);
        Semaphore consumed = new Semaphore(0);
        Runnable deliver = () -> {
            try {
                receiver().received(buffer.flip());
            } finally {
                consumed.release();
            }
        };
        while (!ended.get() && source.read(buffer.clear()) >= 0 && loop.execute(deliver)) {
            consumed.acquire();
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
