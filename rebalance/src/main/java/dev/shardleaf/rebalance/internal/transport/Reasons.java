package dev.shardleaf.rebalance.internal.transport;

import javax.net.ssl.SSLException;

/** Words for why a connection ended. */
public final class Reasons {
    static final String CLOSED_BY_PEER = "the peer closed the connection";

    private Reasons() {}

    public static String of(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SSLException) {
                // Netty's message for this one is a dump of whatever the peer sent.
                boolean plain = String.valueOf(cause.getMessage()).startsWith("not an SSL/TLS record");
                return "TLS failed: " + (plain ? "does only one side use TLS?" : cause.getMessage());
            }
        }
        String message = failure.getMessage();
        return message == null ? failure.toString() : message;
    }
}
