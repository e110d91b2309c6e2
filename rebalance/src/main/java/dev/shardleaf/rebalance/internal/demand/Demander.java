package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.transfer.MismatchException;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.TransferException;
import dev.shardleaf.rebalance.TransferProgress;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Machine;
import dev.shardleaf.rebalance.internal.transport.Reasons;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.Welcome;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One transfer, from its first connection to its end. That of a replicator is open-ended: partitions come and go. */
public final class Demander implements Machine {
    /** How often a transfer starts over, with no partition completed in between, before it fails. */
    private static final int MAX_FRUITLESS_RESTARTS = 5;

    static final String SILENT = "the supplier is silent";
    static final String NO_GREETING = "; is it a supply server, and does only one side use TLS?";
    private static final long IDLE_NANOS = 60_000_000_000L;

    private final TransferStore store;
    private final DemanderSettings settings;
    private final Scheduler scheduler;
    private final Route route;
    private final ProgressMeter meter;
    private final CatchUp catchUp = new CatchUp();
    private final FailedPartitions failures = new FailedPartitions();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final CompletableFuture<Void> completion = new CompletableFuture<>();

    private @Nullable Copies copies;
    private @Nullable Handoff handoff;
    private @Nullable DemandSession session;
    private @Nullable DemanderConnection connection;
    private boolean isOpenEnded;
    private Runnable onRestart = () -> {};
    private boolean resumable;
    private boolean ended;
    private int attempts;
    private long maxBytesPerSecond;
    private int fruitlessRestarts;
    private int partitionsDoneAtRestart;
    private String lastTrouble = "";
    private boolean troubleWasLogged;

    public Demander(TransferStore store, DemanderSettings settings, List<Dialer> suppliers, Scheduler scheduler) {
        this.store = store;
        this.settings = settings;
        this.scheduler = scheduler;
        route = new Route(suppliers, settings.timeoutNanos());
        meter = new ProgressMeter(scheduler::nanos);
        maxBytesPerSecond = settings.maxBytesPerSecond();
    }

    /** Returns one that has no partition until it is told to {@link #pull}, and that ends only when it fails or is closed. It runs the action when its partitions start over. */
    public static Demander openEnded(
            TransferStore store,
            List<TransferTable> tables,
            DemanderSettings settings,
            Dialer supplier,
            Scheduler scheduler,
            Runnable onRestart) {
        Demander demander = new Demander(store, settings, List.of(supplier), scheduler);
        demander.isOpenEnded = true;
        demander.onRestart = onRestart;
        demander.receiveInto(new Copies(tables));
        return demander;
    }

    private void receiveInto(Copies opened) {
        copies = opened;
        handoff = new Handoff(opened, catchUp);
    }

    /** Starts to follow more partitions, which are no backups to the supplier until they {@link #confirm}. */
    public void pull(BitSet partitions, Mode mode) {
        for (Copy copy : requireNonNull(copies).open(partitions, mode)) {
            copy.confirms = false;
            failures.forget(copy.partition);
            if (session != null) {
                session.add(copy);
            }
        }
        scheduler.wake();
    }

    /** Sets whether the supplier is told how far a partition has come. */
    public void confirm(int partition, boolean confirms) {
        Copy copy = unfinished(partition);
        if (copy != null && copy.confirms != confirms) {
            copy.confirms = confirms;
            if (session != null) {
                session.notePosition(copy);
            }
            scheduler.wake();
        }
    }

    /** Stops following a partition, at once. */
    public void release(int partition) {
        Copy copy = unfinished(partition);
        if (copy != null && session != null) {
            session.release(copy);
            scheduler.wake();
        } else if (copy != null) {
            copy.abandon();
        }
    }

    /** Stops following a partition if the host has promoted or dropped it. An open-ended transfer does not look for those itself. */
    public void releaseIfDetached(int partition) {
        Copy copy = unfinished(partition);
        if (copy != null && copy.intakes.isDetached()) {
            release(partition);
        }
    }

    public boolean isPulling(int partition) {
        return unfinished(partition) != null;
    }

    /** Returns whether a partition's copy is complete, and is being kept current. */
    public boolean isFollowing(int partition) {
        Copy copy = unfinished(partition);
        return copy != null && copy.phase == Copy.Phase.FOLLOWING && !copy.intakes.isDetached();
    }

    private @Nullable Copy unfinished(int partition) {
        Copy copy = copies == null ? null : copies.find(partition);
        return copy == null || copy.phase == Copy.Phase.FINISHED ? null : copy;
    }

    /** Returns why each partition that has failed by itself did so. Any thread may ask. */
    public SortedMap<Integer, String> failures() {
        return failures.all();
    }

    /** Completes when the partitions are being received. */
    public CompletableFuture<Void> started() {
        return started;
    }

    /** Completes when every partition is owned, or fails with a {@link TransferException}. */
    public CompletableFuture<Void> completion() {
        return completion;
    }

    /** Any thread may ask. */
    public TransferProgress progress() {
        return meter.progress();
    }

    /**
     * Completes the future when the copies have caught up, or fails it then if a partition has failed. If the transfer ends first, see
     * {@link #completion}.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Neither stage can fail.
    public void catchUp(CompletableFuture<Void> caller) {
        CompletableFuture<Void> caughtUp = new CompletableFuture<>();
        caller.whenComplete((done, failure) -> caughtUp.cancel(false));
        caughtUp.thenRun(() -> {
            TransferException failure = failures.describe(requireNonNull(copies));
            if (failure == null) {
                caller.complete(null);
            } else {
                caller.completeExceptionally(failure);
            }
        });
        catchUp.add(caughtUp);
        scheduler.wake();
    }

    /** Hands off until the future is done. Fails it if a copy differs; success is seen in {@link #completion}. */
    public void handoff(CompletableFuture<Void> caller) {
        if (handoff != null) {
            handoff.add(caller);
            scheduler.wake();
        }
    }

    public void throttle(long bytesPerSecond) {
        maxBytesPerSecond = bytesPerSecond;
        acknowledge();
    }

    /** Tells the supplier what was applied, its credits and its rate. */
    private void acknowledge() {
        if (session != null && connection != null && connection.isEstablished()) {
            session.acknowledge(connection, maxBytesPerSecond);
        }
    }

    @Override
    public long poll() {
        try {
            return ended ? IDLE_NANOS : Math.max(0, step(scheduler.nanos()));
        } catch (Throwable e) {
            fail(e);
            return IDLE_NANOS;
        }
    }

    private long step(long now) {
        if (connection == null) {
            if (session != null) {
                session.completeWholeCopies(); // The next session would fetch them again.
            }
            if (now >= route.dialAt()) {
                dial();
            }
            return route.dialAt() - now;
        }
        long untilSilent = connection.heardAt() + settings.timeoutNanos() / 2 - now;
        if (untilSilent <= 0) {
            // A connection can die without a sign, so a second one gets the other half of the timeout.
            connection.end(new Goodbye(true, session != null ? SILENT : SILENT + NO_GREETING));
            return 0;
        }
        return connection.isEstablished() ? Math.min(untilSilent, work(connection, now)) : untilSilent;
    }

    private void dial() {
        BitSet partitions = copies == null ? settings.partitions() : copies.unfinished();
        Hello hello = new Hello(
                settings.transferId(),
                ++attempts,
                settings.follow(),
                copies == null,
                settings.timeoutMillis(),
                settings.maxPatchBytes(),
                settings.tables(),
                partitions);
        connection = new DemanderConnection(this, settings.token(), hello, resumable ? session : null, scheduler);
        connection.dial(route.dialer());
    }

    private long work(Connection connection, long now) {
        DemandSession session = requireNonNull(this.session);
        boolean more = session.demandMore();
        long untilComplete = session.completeIfDue(now);
        catchUp.step(session);
        more |= requireNonNull(handoff).step(session);
        session.requests().flush(connection);
        if (session.isAcknowledgementDue()) {
            acknowledge();
        }
        if (connection.untilHeartbeat() <= 0) {
            if (!isOpenEnded) {
                session.releaseDetached();
            }
            acknowledge();
        }
        endIfFinished(session);
        if (session.isComplete()) {
            fruitlessRestarts = 0;
        }
        return more ? 0 : Math.min(untilComplete, connection.untilHeartbeat());
    }

    void welcomed(Hello hello, Welcome welcome) {
        if (copies != null) {
            copies.tables().forEach(TransferTable::checkOpen); // Otherwise a dropped table would be created anew.
        }
        List<TransferTable> tables = openTables(welcome);
        if (copies == null) {
            Copies opened = new Copies(tables);
            opened.open(hello.partitionsOf(tables.get(0).partitionCount()), settings.mode());
            receiveInto(opened);
        } else {
            checkRestartsBearFruit();
        }
        Copies copies = requireNonNull(this.copies);
        meter.startSession(copies.all().size(), welcome.rows());
        session = new DemandSession(hello.newSession(), copies, settings, meter, this::partitionFailed);
        resumable = true;
        onRestart.run();
        catchUp.restart();
        requireNonNull(handoff).restart();
        acknowledge(); // Grants the first credits.
        if (!started.isDone()) {
            store.showTransfer(settings.name(), TransferProgress.class, meter::progress);
        }
        started.complete(null);
    }

    /** A supplier that refuses a partition is given up if there is another, which may have them all. */
    private void partitionFailed(Copy copy, String reason, boolean wasRefused) {
        if (wasRefused && route.hasFallback()) {
            throw WireException.violation(reason);
        }
        failures.add(copy.partition, reason);
        if (!isOpenEnded && failures.isFirst()) {
            Alerts.TRANSFER.warn("A partition of transfer %s has failed, and any others go on. %s"
                    .formatted(settings.name(), reason));
        }
    }

    private List<TransferTable> openTables(Welcome welcome) {
        try {
            return store.openTables(settings.tables(), welcome.tables());
        } catch (MismatchException e) {
            throw WireException.violation(e.reason());
        }
    }

    private void checkRestartsBearFruit() {
        int partitionsDone = meter.progress().partitionsDone();
        fruitlessRestarts = partitionsDone > partitionsDoneAtRestart ? 1 : fruitlessRestarts + 1;
        partitionsDoneAtRestart = partitionsDone;
        if (fruitlessRestarts > MAX_FRUITLESS_RESTARTS) {
            throw new TransferException(
                    "It started over " + MAX_FRUITLESS_RESTARTS + " times in vain, last because " + lastTrouble + ".");
        }
    }

    void resumed(long requestsApplied) {
        requireNonNull(session).resume(requestsApplied);
        meter.countResume();
        acknowledge();
    }

    void handle(FrameReader frame) {
        DemandSession session = requireNonNull(this.session);
        if (frame.type() == FrameType.SUPPLY && session.onSupply(frame, catchUp, requireNonNull(handoff))) {
            progressed();
            if (session.isAcknowledgementDue()) {
                acknowledge();
            }
            endIfFinished(session);
        } else if (frame.type() == FrameType.ACK) {
            Connection.checkNothingLost(frame.fields().getLong(), session.applied());
            session.requests().acknowledge(frame.number());
            progressed();
        }
    }

    private void progressed() {
        route.progressed();
        if (troubleWasLogged) {
            troubleWasLogged = false;
            Alerts.TRANSFER.info("Transfer %s goes on, from %s."
                    .formatted(settings.name(), route.dialer().name()));
        }
    }

    void lost(Goodbye why, long heardAt) {
        connection = null;
        if (ended) {
            return;
        }
        resumable &= why.retryable();
        lastTrouble = why.reason();
        String supplier = route.dialer().name();
        route.lost(why, heardAt, scheduler.nanos(), started.isDone());
        if (route.isExhausted()) {
            giveUp(new TransferException(route.reasons()));
        } else if (!troubleWasLogged) {
            troubleWasLogged = true;
            Alerts.TRANSFER.warn("Transfer %s has no connection to %s, and will keep trying: %s"
                    .formatted(settings.name(), supplier, why.reason()));
        }
    }

    private void endIfFinished(DemandSession session) {
        if (isOpenEnded || !session.isFinished()) {
            return;
        }
        meter.stop();
        BitSet unowned = requireNonNull(copies).unowned();
        TransferException failure = failures.describe(copies);
        if (failure != null) {
            end(failure);
        } else if (unowned.isEmpty()) {
            end(null);
        } else {
            end(new TransferException("Partitions " + unowned + " are not owned here: they were dropped, or promoted"
                    + " in only some tables. Keep their sources. The others are owned."));
        }
    }

    void fail(Throwable cause) {
        giveUp(new TransferException("The transfer failed: " + Reasons.of(cause), cause));
    }

    /** A failure to start is thrown to the caller. A later one is logged too, since no one need be waiting. */
    private void giveUp(TransferException failure) {
        boolean wasRunning = started.isDone() && !ended;
        end(failure);
        if (wasRunning) {
            Alerts.TRANSFER.warn(
                    "Transfer %s has ended. %s".formatted(settings.name(), failure.getMessage()), failure.getCause());
        }
    }

    @Override
    public void close() {
        end(new TransferException("The transfer was closed before every partition was owned."));
    }

    private void end(@Nullable TransferException failure) {
        if (ended) {
            return;
        }
        ended = true;
        try {
            meter.stopIfRunning();
            store.hideTransfer(settings.name());
            if (copies != null) {
                copies.abandon();
            }
            if (connection != null) {
                connection.end(new Goodbye(false, "the transfer has ended"));
            }
        } finally {
            copies = null; // The host may keep the transfer for long, and these may hold a huge row's buffers.
            handoff = null;
            session = null;
            if (failure == null) {
                completion.complete(null);
            } else {
                started.completeExceptionally(failure);
                completion.completeExceptionally(failure);
            }
        }
    }
}
