package dev.shardleaf.rebalance;

import dev.shardleaf.rebalance.internal.transport.ChannelTransport;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Loop;
import dev.shardleaf.rebalance.internal.transport.NettyLoop;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The suppliers that a transfer was given, in order, and the transports that they call for. */
final class Suppliers {
    private static final String THREAD_NAME = "shardleaf-demander";

    private final List<BiFunction<Loop, @Nullable SSLContext, Dialer>> dialers = new ArrayList<>();
    private boolean needsNetty;

    void add(InetSocketAddress address) {
        needsNetty = true;
        dialers.add((loop, tls) -> ((NettyLoop) loop).dialer(address, tls));
    }

    void add(Connector connector) {
        String name = "number " + (dialers.size() + 1);
        dialers.add((loop, tls) -> ChannelTransport.dialer(loop, connector::connect, name));
    }

    Loop newLoop(@Nullable SSLContext tls) {
        if (tls != null && !needsNetty) {
            throw new IllegalArgumentException("TLS covers only suppliers with an address. Secure your own transport.");
        }
        return needsNetty ? new NettyLoop(THREAD_NAME) : Loop.withoutNetty(THREAD_NAME);
    }

    List<Dialer> dialers(Loop loop, @Nullable SSLContext tls) {
        List<Dialer> result = new ArrayList<>();
        for (BiFunction<Loop, @Nullable SSLContext, Dialer> dialer : dialers) {
            result.add(dialer.apply(loop, tls));
        }
        return result;
    }
}
