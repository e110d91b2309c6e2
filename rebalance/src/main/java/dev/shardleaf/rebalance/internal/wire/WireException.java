package dev.shardleaf.rebalance.internal.wire;

/** The peer sent something that ends the connection. */
public final class WireException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean retryable;

    private WireException(String message, boolean retryable) {
        super(message);
        this.retryable = retryable;
    }

    /** Bytes were changed or lost on the way, so another connection may do better. */
    public static WireException damage(String message) {
        return new WireException(message, true);
    }

    /** The bytes arrived as they were sent, so the peer would only send them again. */
    public static WireException violation(String message) {
        return new WireException(message, false);
    }

    public boolean retryable() {
        return retryable;
    }
}
