package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Iterator;

/**
 * A session's requests. They are numbered and kept until acknowledged, so each takes effect once, even across
 * reconnections.
 */
final class Requests {
    private static final int FULL_BYTES = 64 << 10;
    private static final int MAX_FRAMES_AHEAD = 64;

    private final long session;
    private final FieldWriter draft = new FieldWriter();
    private final ArrayDeque<byte[]> unacknowledged = new ArrayDeque<>();
    private long numbered;
    private long sent;

    Requests(long session) {
        this.session = session;
    }

    /** Starts a section, to which the caller adds its values. */
    FieldWriter add(SectionKind kind, int table, int partition) {
        if (draft.size() >= FULL_BYTES) {
            closeDraft();
        }
        return draft.section(kind, table, partition, 0);
    }

    private void closeDraft() {
        ByteBuffer frame = draft.toFrame(FrameType.REQUEST, session, ++numbered);
        byte[] copy = new byte[frame.remaining()];
        frame.get(copy);
        unacknowledged.addLast(copy);
        draft.clear();
    }

    long sent() {
        return sent;
    }

    void flush(Connection connection) {
        if (draft.size() > 0) {
            closeDraft();
        }
        long acknowledged = numbered - unacknowledged.size();
        long last = Math.min(numbered, acknowledged + MAX_FRAMES_AHEAD);
        Iterator<byte[]> frames = unacknowledged.iterator();
        for (long number = acknowledged + 1; sent < last; number++) {
            byte[] frame = frames.next();
            if (number > sent) {
                connection.send(ByteBuffer.wrap(frame));
                sent = number;
            }
        }
    }

    void acknowledge(long applied) {
        while (!unacknowledged.isEmpty() && numbered - unacknowledged.size() < applied) {
            unacknowledged.removeFirst();
        }
        // A frame from the last connection may arrive late, and be applied before it has been sent on this one.
        sent = Math.max(sent, numbered - unacknowledged.size());
    }

    /** Prepares to resend, on a new connection, whatever the supplier has not applied. */
    void resumeAfter(long applied) {
        acknowledge(applied);
        sent = numbered - unacknowledged.size();
    }
}
