package dev.shardleaf.rebalance;

import dev.shardleaf.rebalance.internal.transport.ChannelTransport;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Loop;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The suppliers that a transfer was given, in order, and the transports that they call for. */
final class Suppliers {
    private static final String THREAD_NAME = "shardleaf-demander";

    private final List<Function<Loop, Dialer>> dialers = new ArrayList<>();
    private boolean hasAddress;

    void add(InetSocketAddress address) {
        hasAddress = true;
        dialers.add(loop -> loop.dialer(address));
    }

    void add(Connector connector) {
        String name = "number " + (dialers.size() + 1);
        dialers.add(loop -> ChannelTransport.dialer(loop, connector::connect, name));
    }

    Loop newLoop(@Nullable SSLContext tls) {
        if (tls != null && !hasAddress) {
            throw new IllegalArgumentException("TLS covers only suppliers with an address. Secure your own transport.");
        }
        return Loop.forDialing(THREAD_NAME, tls);
    }

    List<Dialer> dialers(Loop loop) {
        List<Dialer> result = new ArrayList<>();
        for (Function<Loop, Dialer> dialer : dialers) {
            result.add(dialer.apply(loop));
        }
        return result;
    }
}
