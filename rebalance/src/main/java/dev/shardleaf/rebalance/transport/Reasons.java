package dev.shardleaf.rebalance.transport;

import javax.net.ssl.SSLException;

/** Words for why a connection ended. */
public final class Reasons {
    static final String CLOSED_BY_PEER = "the peer closed the connection";

    private Reasons() {}

    public static String of(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SSLException) {
                return "TLS failed: " + cause.getMessage();
            }
        }
        String message = failure.getMessage();
        return message == null ? failure.toString() : message;
    }
}
