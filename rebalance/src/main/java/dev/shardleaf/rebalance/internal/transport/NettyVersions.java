package dev.shardleaf.rebalance.internal.transport;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import java.util.concurrent.ThreadFactory;

/**
 * What differs between netty 4.1 and 4.2. The application's build chooses the version, so the rest of this package uses
 * only what both have.
 */
final class NettyVersions {
    private NettyVersions() {}

    /**
     * Returns an event loop for NIO channels. Netty 4.1 makes one only as part of a group. A group would do on 4.2 too,
     * but its end starts netty's global thread, which keeps the JVM alive for another second.
     */
    @SuppressWarnings("deprecation") // It is the only way on 4.1.
    static EventLoop newEventLoop(ThreadFactory threads) {
        try {
            return Since42.newEventLoop(threads);
        } catch (NoClassDefFoundError olderNetty) {
            // Through the interface, because the class's own next() has another return type in each version.
            EventLoopGroup group = new io.netty.channel.nio.NioEventLoopGroup(1, threads);
            return group.next();
        }
    }

    /** A class of its own, so that only this one fails to link on 4.1. */
    private static final class Since42 {
        static EventLoop newEventLoop(ThreadFactory threads) {
            return new SingleThreadIoEventLoop(null, threads, NioIoHandler.newFactory());
        }
    }
}
