package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.SupplyFrame;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.ArrayDeque;

/** The frames that were sent and not yet acknowledged. They use up the demander's credits, and a resume resends them. */
final class SendWindow {
    private final long session;
    private final ArrayDeque<SupplyFrame> frames = new ArrayDeque<>();
    private long sent;
    private int credits;
    private int creditsInUse;

    SendWindow(long session) {
        this.session = session;
    }

    long sent() {
        return sent;
    }

    /**
     * Whether a frame may be sent. One free credit is enough even for a frame that costs more, or it could never be
     * sent.
     */
    boolean hasCredit() {
        return creditsInUse < credits;
    }

    void grant(int credits) {
        this.credits = Math.min(credits, FrameHeader.MAX_CREDITS); // No demander can make us hold more.
    }

    void send(SupplyFrame frame, Connection connection) {
        frame.stamp(session, ++sent);
        frames.addLast(frame);
        creditsInUse += frame.chunkCount();
        connection.lend(frame);
    }

    void acknowledge(long applied) {
        if (applied > sent) {
            throw WireException.violation("frame " + applied + " was acknowledged and never sent");
        }
        while (!frames.isEmpty() && sent - frames.size() < applied) {
            SupplyFrame frame = frames.removeFirst();
            creditsInUse -= frame.chunkCount();
            frame.release();
        }
    }

    boolean canResumeAfter(long applied) {
        return applied >= sent - frames.size() && applied <= sent;
    }

    void resend(Connection connection) {
        for (SupplyFrame frame : frames) {
            connection.lend(frame);
        }
        connection.flush();
    }
}
