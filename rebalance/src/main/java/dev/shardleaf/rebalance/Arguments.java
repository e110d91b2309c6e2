package dev.shardleaf.rebalance;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** The checks and defaults that both builders share. */
final class Arguments {
    static final int DEFAULT_TIMEOUT_MILLIS = 30_000;

    private static final Duration MIN_TIMEOUT = Duration.ofMillis(10);
    private static final Duration MAX_TIMEOUT = Duration.ofDays(7);

    private Arguments() {}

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

    static long positive(String name, long value) {
        if (value <= 0) {
            throw new IllegalArgumentException(name + " is " + value + ", and must be positive.");
        }
        return value;
    }
}
