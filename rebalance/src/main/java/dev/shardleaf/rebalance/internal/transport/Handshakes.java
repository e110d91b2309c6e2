package dev.shardleaf.rebalance.internal.transport;

import dev.shardleaf.rebalance.internal.wire.Goodbye;
import java.util.ArrayDeque;

/**
 * The connections that were accepted and are not yet established. Past a bound the oldest is closed, so that silent ones neither pile up
 * nor keep peers out.
 */
public final class Handshakes {
    private final ArrayDeque<Connection> oldestFirst = new ArrayDeque<>();
    private final int timeoutMillis;

    public Handshakes(int timeoutMillis) {
        this.timeoutMillis = timeoutMillis;
    }

    public void add(Connection accepted, int bound) {
        oldestFirst.removeIf(Handshakes::isOver);
        oldestFirst.addLast(accepted);
        if (oldestFirst.size() > bound) {
            oldestFirst.removeFirst().end(new Goodbye(true, "the node has too many connections"));
        }
    }

    /** Ends those that have taken too long, and returns the nanoseconds until the next will have. */
    public long expire(long now) {
        while (!oldestFirst.isEmpty()) {
            Connection oldest = oldestFirst.getFirst();
            if (!isOver(oldest)) {
                long untilSilent = oldest.heardAt() + timeoutMillis * 1_000_000L - now;
                if (untilSilent > 0) {
                    return untilSilent;
                }
                oldest.end(new Goodbye(true, "the caller was silent for " + timeoutMillis + " ms"));
            }
            oldestFirst.removeFirst();
        }
        return Long.MAX_VALUE;
    }

    public void endAll(Goodbye why) {
        while (!oldestFirst.isEmpty()) {
            oldestFirst.removeFirst().end(why);
        }
    }

    private static boolean isOver(Connection connection) {
        return connection.isEstablished() || !connection.isOpen();
    }
}
