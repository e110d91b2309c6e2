package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.transport.Acceptor;
import dev.shardleaf.rebalance.internal.transport.Handshakes;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Supplies one store's partitions to any number of demanders, giving each session a few frames in turn. */
public final class Supplier implements Machine, Acceptor {

    /** Or half the limit of sessions, if that is more. A replicator has none, since its callers have proved themselves already. */
    private static final int MAX_HANDSHAKES = 32;

    private static final long SWEEP_NANOS = 1_000_000_000;
    private static final long QUIET_NANOS = 10_000_000_000L;
    private static final Goodbye CLOSED = new Goodbye(true, "the supply server was closed");
    private static final Goodbye REPLACED = new Goodbye(true, "a newer connection has this transfer");

    private final TransferStore store;
    private final SupplierSettings settings;
    private final Scheduler scheduler;
    private final ChunkPool pool;
    private final CopyCursor.Scratch scratch = new CopyCursor.Scratch(FrameHeader.FRAME_BYTES);
    private final Handshakes handshakes;
    private final List<SupplySession> sessions = new ArrayList<>();
    private final Backups backups = new Backups(sessions);
    private long sweepAt;
    private long quietUntil;
    private int unloggedRefusals;
    private boolean closed;

    public Supplier(TransferStore store, SupplierSettings settings, Scheduler scheduler, ChunkPool pool) {
        this.store = store;
        this.settings = settings;
        this.scheduler = scheduler;
        this.pool = pool;
        handshakes = new Handshakes(settings.timeoutMillis());
    }

    @Override
    public Follower accept(Transport transport) {
        SupplierConnection connection = new SupplierConnection(this, settings, scheduler, transport);
        if (closed) {
            connection.end(CLOSED);
        } else {
            handshakes.add(connection, Math.max(MAX_HANDSHAKES, settings.maxSessions() / 2));
        }
        scheduler.wake();
        return connection;
    }

    /** Takes the transfer's session away from its last connection. Returns it if it can go on, and else ends it. */
    @Nullable
    SupplySession resume(Hello hello, long sessionId, long applied) {
        for (SupplySession session : sessions) {
            if (session.transferId() == hello.transferId()) {
                if (hello.attempt() <= session.connection().attempt()) {
                    throw WireException.damage(REPLACED.reason());
                }
                if (session.canResume(sessionId, applied)) {
                    session.connection().end(REPLACED);
                    return session;
                }
                drop(session, REPLACED);
                break;
            }
        }
        return null;
    }

    SupplySession open(SupplierConnection connection, Hello hello) {
        if (sessions.size() >= settings.maxSessions()) {
            throw WireException.violation("the supplier already serves " + settings.maxSessions() + " transfers");
        }
        List<TransferTable> tables = Offer.find(store, hello);
        Outbox outbox = new Outbox(tables, pool, scheduler, settings.maxBacklogBytes());
        SupplySession session = new SupplySession(connection, hello, tables, outbox, scratch, backups, scheduler);
        sessions.add(session);
        return session;
    }

    Set<String> tableNames() {
        return store.tableNames();
    }

    void drop(SupplySession session, Goodbye why) {
        if (sessions.remove(session)) {
            session.close();
            session.connection().end(why);
        }
    }

    /** Logs that this node has ended a connection. Anyone can cause that, so most of a burst are only counted. */
    void noteRefusal(Throwable cause) {
        if (scheduler.nanos() < quietUntil) {
            unloggedRefusals++;
            return;
        }
        String others = unloggedRefusals == 0 ? "" : " (and " + unloggedRefusals + " since the last such message)";
        Alerts.SUPPLY.warn("Sent a peer away" + others + ": " + Reasons.of(cause), faultIn(cause));
        quietUntil = scheduler.nanos() + QUIET_NANOS;
        unloggedRefusals = 0;
    }

    /** Returns the cause if it is worth a stack trace, which a refusal is not. */
    private static @Nullable Throwable faultIn(Throwable cause) {
        return cause instanceof ShardleafException || cause instanceof WireException ? null : cause;
    }

    /** Completes the future once this many followers have applied the position. */
    public void awaitBackups(
            TransferTable table, int partition, long position, int copies, CompletableFuture<Void> applied) {
        backups.await(table, partition, position, copies, applied);
        if (closed) {
            failWaiters();
        }
    }

    @Override
    public long poll() {
        long now = scheduler.nanos();
        if (now >= sweepAt) {
            sweep();
            sweepAt = now + SWEEP_NANOS;
        }
        long delay = Math.min(sweepAt - now, handshakes.expire(now));
        for (int i = sessions.size() - 1; i >= 0; i--) { // Backwards, because a session may drop out.
            delay = Math.min(delay, poll(sessions.get(i), now));
        }
        return Math.max(0, delay);
    }

    private long poll(SupplySession session, long now) {
        long untilSilent = session.connection().heardAt() + settings.timeoutNanos() - now;
        String breakage = untilSilent <= 0 ? silence() : session.breakage();
        if (breakage != null) {
            stopSupplying(session, new Goodbye(true, breakage), null);
            return Long.MAX_VALUE;
        }
        try {
            return Math.min(untilSilent, session.poll());
        } catch (Throwable e) {
            stopSupplying(session, SupplierConnection.goodbyeFor(e), faultIn(e));
            return Long.MAX_VALUE;
        }
    }

    private void stopSupplying(SupplySession session, Goodbye why, @Nullable Throwable fault) {
        drop(session, why);
        Alerts.SUPPLY.warn("Stopped supplying transfer " + session.name() + ": " + why.reason(), fault);
    }

    private String silence() {
        return "the demander was silent for " + settings.timeoutMillis() + " ms";
    }

    private void sweep() {
        backups.sweep();
        if (sessions.isEmpty()) {
            pool.trimTo(FrameHeader.MAX_CREDITS + 2); // One session's unacknowledged frames, and two being filled.
            scratch.shrink();
        }
    }

    @Override
    public void close() {
        closed = true;
        while (!sessions.isEmpty()) {
            drop(sessions.get(0), CLOSED);
        }
        handshakes.endAll(CLOSED);
        failWaiters();
    }

    private void failWaiters() {
        backups.failAll(new IllegalStateException("The supply server was closed before a backup had the write."));
    }
}
