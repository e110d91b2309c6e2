package dev.shardleaf.rebalance;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.wire.Hello;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** The checks and defaults that the builders share. */
final class Arguments {
    static final int DEFAULT_TIMEOUT_MILLIS = 30_000;

    private static final Duration MIN_TIMEOUT = Duration.ofMillis(10);
    private static final Duration MAX_TIMEOUT = Duration.ofDays(7);

    private Arguments() {}

    /** The backlog is direct memory, whose limit is the heap's unless a flag says otherwise. */
    static long defaultBacklogBytes() {
        return Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 4);
    }

    static int timeoutMillis(Duration timeout) {
        if (timeout.compareTo(MIN_TIMEOUT) < 0 || timeout.compareTo(MAX_TIMEOUT) > 0) {
            throw new IllegalArgumentException("The timeout is " + timeout + ", and must be from 10 ms to 7 days.");
        }
        return (int) timeout.toMillis();
    }

    /** A wait too long to count in nanoseconds is as good as endless. */
    static long waitNanos(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("The timeout is " + timeout + ", and must not be negative.");
        }
        return TimeUnit.NANOSECONDS.convert(timeout);
    }

    /** A context that was never initialised would otherwise fail each connection, on a thread that no one watches. */
    static SSLContext initialized(SSLContext context) {
        try {
            requireNonNull(context, "context").createSSLEngine();
            return context;
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException("The SSLContext is not initialized. Call its init first.", e);
        }
    }

    static List<String> tables(String... names) {
        List<String> tables = List.of(names);
        tables.forEach(TransferStore::checkTableName);
        if (tables.isEmpty()
                || tables.size() > Hello.MAX_TABLES
                || Set.copyOf(tables).size() < tables.size()) {
            throw new IllegalArgumentException(
                    "A transfer takes 1 to " + Hello.MAX_TABLES + " different tables, and was given " + tables);
        }
        return tables;
    }

    static InetSocketAddress resolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("The host '" + address.getHostString() + "' is not resolved.");
        }
        return address;
    }

    /** Returns an address that another node could dial. */
    static InetSocketAddress reachable(InetSocketAddress address) {
        if (address.isUnresolved() || address.getAddress().isAnyLocalAddress() || address.getPort() == 0) {
            throw new IllegalArgumentException(
                    "No node can dial " + address + ". Give a replicator's own host and port, resolved.");
        }
        return address;
    }

    static long positive(String name, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException(name + " is " + value + ", and must be positive.");
        }
        return value;
    }
}
