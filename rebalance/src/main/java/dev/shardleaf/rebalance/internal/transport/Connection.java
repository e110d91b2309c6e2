package dev.shardleaf.rebalance.internal.transport;

import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.SupplyFrame;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What both ends of a connection do alike: turn bytes into frames, ignore stale ones, keep time and end once. */
public abstract class Connection implements ByteReceiver {
    /** A demander reconnects after half its timeout, which at this rate is four missed heartbeats. */
    private static final int HEARTBEATS_PER_TIMEOUT = 8;

    private final Scheduler scheduler;
    private final FrameReader reader;
    private final FieldWriter fields = new FieldWriter();
    private @Nullable Transport transport;
    private boolean established;
    private long session;
    private long heartbeatNanos;
    private long heardAt;
    private long acknowledgedAt;

    protected Connection(Scheduler scheduler, FrameReader reader) {
        this.scheduler = scheduler;
        this.reader = reader;
        this.heardAt = scheduler.nanos();
    }

    /** Takes a frame that came before {@link #establish}. It may be left over from another connection. */
    protected abstract void handshake(FrameReader frame);

    /** Takes a frame of the established session. */
    protected abstract void handle(FrameReader frame);

    /** This side could not handle a frame, through no fault of the peer's. */
    protected abstract void failed(Throwable cause);

    /** This side has ended the connection, for what the peer sent. */
    protected void rejected(WireException cause) {}

    /** Called once, whoever ended the connection. */
    protected abstract void ended(Goodbye why);

    protected final void open(Transport transport) {
        this.transport = transport;
    }

    protected final void establish(long session, int timeoutMillis, int peerTimeoutMillis) {
        this.session = session;
        established = true;
        heartbeatNanos = Math.min(timeoutMillis, peerTimeoutMillis) * 1_000_000L / HEARTBEATS_PER_TIMEOUT;
        acknowledgedAt = scheduler.nanos();
    }

    public final boolean isOpen() {
        return transport != null;
    }

    public final boolean isEstablished() {
        return established && isOpen();
    }

    /** When the session's last bytes came or, before that, when the connection was made. */
    public final long heardAt() {
        return heardAt;
    }

    @Override
    public final void received(ByteBuffer bytes) {
        try {
            while (isOpen() && reader.read(bytes)) {
                dispatch();
                noteSignOfLife(); // Afterwards, so that our own slowness does not count as the peer's silence.
            }
            if (reader.isInBody()) {
                noteSignOfLife(); // A large frame may take longer than the timeout on a slow line.
            }
        } catch (WireException e) {
            end(new Goodbye(e.retryable(), Reasons.of(e)));
            rejected(e);
        } catch (Throwable e) {
            failed(e);
        }
    }

    private void noteSignOfLife() {
        if (established && reader.session() == session) {
            heardAt = scheduler.nanos();
        }
    }

    private void dispatch() {
        if (reader.type() == FrameType.GOODBYE) {
            if (reader.session() == session) {
                close(Goodbye.readFrom(reader.fields()));
            }
        } else if (!established) {
            handshake(reader);
        } else if (reader.session() == session) {
            handle(reader);
        }
        scheduler.wake();
    }

    @Override
    public final void disconnected(String reason) {
        close(new Goodbye(true, reason));
    }

    /** Tells the peer why, and closes the transport. */
    public final void end(Goodbye why) {
        send(why.writeTo(fields()).toFrame(FrameType.GOODBYE, session, 0));
        close(why);
    }

    private void close(Goodbye why) {
        if (transport != null) {
            transport.close();
            transport = null;
            reader.release();
            ended(why);
            scheduler.wake();
        }
    }

    /** An empty writer for the next frame. */
    public final FieldWriter fields() {
        return fields.clear();
    }

    public final void send(ByteBuffer frame) {
        if (transport != null) {
            transport.send(frame);
        }
    }

    public final void lend(SupplyFrame frame) {
        for (int i = 0; transport != null && i < frame.chunkCount(); i++) {
            transport.lend(frame.chunk(i));
        }
    }

    public final void flush() {
        if (transport != null) {
            transport.flush();
        }
    }

    public final void acknowledge(long applied, FieldWriter ack) {
        send(ack.toFrame(FrameType.ACK, session, applied));
        acknowledgedAt = scheduler.nanos();
    }

    /** Returns the nanoseconds until an acknowledgement is due as a heartbeat. */
    public final long untilHeartbeat() {
        return acknowledgedAt + heartbeatNanos - scheduler.nanos();
    }

    /** An acknowledgement follows the frames that it counts, so a count that is ahead of ours means a loss. */
    public static void checkNothingLost(long peerSent, long applied) {
        if (peerSent > applied) {
            throw WireException.damage("frame " + (applied + 1) + " never came");
        }
    }
}
