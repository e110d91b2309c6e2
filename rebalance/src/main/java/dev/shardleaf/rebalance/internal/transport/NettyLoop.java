package dev.shardleaf.rebalance.internal.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardleaf.rebalance.TransferException;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A loop that is a netty event loop, and so can listen and dial over TCP. */
public final class NettyLoop extends Loop {
    private static final int MAX_READ_BYTES = 256 << 10;

    private final EventLoop eventLoop = NettyVersions.newEventLoop(this);

    private final @Nullable SSLContext tls;

    public NettyLoop(String name, @Nullable SSLContext tls) {
        super(name);
        this.tls = tls;
    }

    /** Its type is the base class, so that verifying a caller does not load netty. */
    static Loop withTls(String name, SSLContext tls) {
        return new NettyLoop(name, tls);
    }

    @Override
    ScheduledExecutorService executor() {
        return eventLoop;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Loop.stop waits for the end.
    void shutDown() {
        eventLoop.shutdownGracefully(0, 1, SECONDS);
    }

    /** Accepts connections until the loop stops, and returns the address that was bound. If it cannot, it stops the loop and throws. */
    @SuppressWarnings("FutureReturnValueIgnored") // Both futures are waited for.
    public InetSocketAddress listen(InetSocketAddress address, Acceptor acceptor) {
        // Netty leaves thread locals in whoever sets up a channel, which would keep our class loader.
        ChannelFuture bound = CompletableFuture.supplyAsync(() -> bind(address, acceptor), eventLoop)
                .join()
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            stop();
            throw new TransferException(
                    "Cannot listen on " + address + ": " + Reasons.of(bound.cause()), bound.cause());
        }
        return (InetSocketAddress) bound.channel().localAddress();
    }

    private ChannelFuture bind(InetSocketAddress address, Acceptor acceptor) {
        return new ServerBootstrap()
                .group(eventLoop)
                .channelFactory(NioServerSocketChannel::new)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (tls != null) {
                            NettyTls.addServer(channel, tls);
                        }
                        NettyTransport transport = new NettyTransport(channel);
                        transport.deliverTo(acceptor.accept(transport));
                    }
                })
                .bind(address);
    }

    @Override
    public Dialer dialer(InetSocketAddress address) {
        return new Dialer() {
            @Override
            public Transport dial(ByteReceiver receiver) {
                return connect(address, receiver);
            }

            @Override
            public String name() {
                return address.getHostString() + ":" + address.getPort();
            }
        };
    }

    private Transport connect(InetSocketAddress address, ByteReceiver receiver) {
        NioSocketChannel channel = new NioSocketChannel();
        channel.config().setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(1024, 4096, MAX_READ_BYTES));
        if (tls != null) {
            NettyTls.addClient(channel, tls, address);
        }
        NettyTransport transport = new NettyTransport(channel);
        new Bootstrap()
                .group(eventLoop)
                .channelFactory(() -> channel)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel registered) {
                        transport.deliverTo(receiver);
                    }
                })
                .connect(address)
                .addListener(connected -> {
                    if (!connected.isSuccess()) {
                        execute(() -> receiver.disconnected(Reasons.of(connected.cause())));
                    }
                });
        return transport;
    }
}
