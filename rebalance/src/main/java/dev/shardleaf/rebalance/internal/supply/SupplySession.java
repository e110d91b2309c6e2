package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.supply.SourcePartition.Phase;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.transport.Scheduler;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.SupplyFrame;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One numbered stream to one demander. It outlives a connection, so that the next one can resume it. */
final class SupplySession {
    private final Hello hello;
    private final List<TransferTable> tables;
    private final Scheduler scheduler;
    private final Backups backups;
    private final Outbox outbox;
    private final CopyCursor.Scratch scratch;
    private final Scanner scanner;
    private final Patcher patcher;
    private final SendWindow window;
    private final Throttle throttle;
    private final @Nullable SourcePartition[] sources;
    private final ArrayDeque<SourcePartition> toSeal = new ArrayDeque<>();

    private SupplierConnection connection;
    private long requestsApplied;

    SupplySession(
            SupplierConnection connection,
            Hello hello,
            List<TransferTable> tables,
            Outbox outbox,
            CopyCursor.Scratch scratch,
            Backups backups,
            Scheduler scheduler) {
        this.connection = connection;
        this.hello = hello;
        this.tables = tables;
        this.outbox = outbox;
        this.scratch = scratch;
        this.backups = backups;
        this.scheduler = scheduler;

        scanner = new Scanner(outbox);
        patcher = new Patcher(scanner);
        window = new SendWindow(id());
        throttle = new Throttle(scheduler.nanos());
        sources = new SourcePartition[tables.get(0).partitionCount()];
    }

    long id() {
        return hello.newSession();
    }

    long transferId() {
        return hello.transferId();
    }

    String name() {
        return Hello.nameOf(hello.tables(), transferId());
    }

    List<TransferTable> tables() {
        return tables;
    }

    long requestsApplied() {
        return requestsApplied;
    }

    /** The latest connection, which may have ended. */
    SupplierConnection connection() {
        return connection;
    }

    /** Why the session cannot go on, or null. */
    @Nullable
    String breakage() {
        return outbox.breakage();
    }

    boolean canResume(long session, long applied) {
        for (SourcePartition source : sources) {
            if (source != null && source.wasUnsealedByHost(transferId())) {
                return false; // Resending its SEALED would give the partition a second owner.
            }
        }
        return session == id() && breakage() == null && window.canResumeAfter(applied);
    }

    void resume(SupplierConnection next, long applied) {
        connection = next;
        window.acknowledge(applied);
        window.resend(next);
    }

    void onAck(FrameReader frame) {
        Connection.checkNothingLost(frame.fields().getLong(), requestsApplied);
        window.acknowledge(frame.number());
        window.grant(frame.fields().getInt("number of credits", 0, Integer.MAX_VALUE));
        long bytesPerSecond = frame.fields().getLong();
        if (bytesPerSecond <= 0) {
            throw WireException.violation("the rate is " + bytesPerSecond + " bytes a second");
        }
        throttle.setRate(bytesPerSecond);
        for (Sections section = frame.sections(); section.next(); ) {
            if (section.kind() != SectionKind.POSITION) {
                throw section.unexpected();
            }
            source(section).feed(section.table()).applied(section.position());
            backups.advanced(tables.get(section.table()), section.partition());
        }
    }

    void onRequest(FrameReader frame) {
        if (frame.follows(requestsApplied)) {
            boolean demanded = false;
            for (Sections section = frame.sections(); section.next(); ) {
                demanded |= section.kind() == SectionKind.DEMAND;
                request(section);
            }
            if (demanded) {
                tables.get(0).sync(); // A new lineage must not leave before it is safe here.
            }
            requestsApplied++;
            acknowledge();
        }
    }

    private void request(Sections section) {
        SourcePartition source = source(section);
        if (section.kind() == SectionKind.SYNC) {
            outbox.tellOfRedefinitions();
            outbox.addSection(SectionKind.SYNCED, 0, 0, section.mark());
        } else if (section.kind() == SectionKind.RELEASE) {
            source.end();
            sources[section.partition()] = null;
            outbox.addSection(SectionKind.RELEASED, 0, section.partition());
        } else if (!source.hasFailed()) {
            request(section, source);
        }
    }

    private void request(Sections section, SourcePartition source) {
        switch (section.kind()) {
            case HELD -> {
                source.require(Phase.OFFERED, section);
                source.feed(section.table())
                        .held(new Stand(section.lineage(), section.position()), section.partitionRows());
            }
            case DEMAND -> {
                source.require(Phase.OFFERED, section);
                source.demand(Math.min(hello.maxPatchBytes(), outbox.maxBacklogBytes() / 4));
                patcher.demand(source);
            }
            case SKETCH, SKETCHED -> {
                source.require(Phase.COMPARING, section);
                source.comparison().receive(section);
            }
            case SEAL -> {
                source.require(Phase.FOLLOWED, section);
                source.prepareSeal(section.hash());
                toSeal.addLast(source);
            }
            case UNSEAL -> {
                source.require(Phase.SEALED, section);
                source.unseal(transferId());
            }
            default -> throw section.unexpected();
        }
    }

    private SourcePartition source(Sections section) {
        if (section.table() >= tables.size() || section.partition() >= sources.length) {
            throw section.unexpected();
        }
        SourcePartition source = sources[section.partition()];
        if (source == null) {
            source = new SourcePartition(tables, section.partition(), hello.follow(), outbox, scratch);
            sources[section.partition()] = source;
        }
        return source;
    }

    boolean hasApplied(TransferTable table, int partition, long position) {
        int index = tables.indexOf(table);
        SourcePartition source = index < 0 ? null : sources[partition];
        return source != null && source.feed(index).appliedPosition() >= position;
    }

    /** Seals, compares or sends a little more. Returns the nanoseconds until the next call is due, if nothing wakes it. */
    long poll() {
        if (!connection.isEstablished()) {
            return Long.MAX_VALUE;
        }
        if (connection.untilHeartbeat() <= 0) {
            acknowledge();
        }
        long untilHeartbeat = connection.untilHeartbeat();
        if (!window.hasCredit()) {
            return untilHeartbeat; // Nor seal: writers would be refused for as long as SEALED cannot be sent.
        }
        outbox.tellOfRedefinitions();
        boolean hasMoreToDo = sealNext();
        boolean isBackedUp = outbox.peek() != null;
        hasMoreToDo |= patchSome();
        long delay = sendBurst();
        if (!window.hasCredit()) {
            return untilHeartbeat;
        }
        hasMoreToDo |= isBackedUp && outbox.peek() == null; // The patcher has room now.
        return hasMoreToDo ? 0 : Math.min(delay, untilHeartbeat);
    }

    private void acknowledge() {
        connection.acknowledge(requestsApplied, connection.fields().putLong(window.sent()));
    }

    /** Returns whether the patcher did anything. It stops once a frame is full, so the outbox holds at most one long patch. */
    private boolean patchSome() {
        if (outbox.peek() == null && patcher.startMore()) {
            return true; // The demander gets to work first.
        }
        int steps = 0;
        while (steps < RunningSummary.SLICES_PER_MESSAGE && outbox.peek() == null && patcher.step()) {
            steps++;
        }
        return steps > 0;
    }

    private boolean sealNext() {
        SourcePartition next = toSeal.peekFirst();
        if (next != null && next.phase() != Phase.SEALING) {
            toSeal.removeFirst();
        } else if (next != null) {
            next.stepSeal(transferId());
        }
        return !toSeal.isEmpty();
    }

    /** Sends a few frames with one flush, for as long as each is ready at once. */
    private long sendBurst() {
        long delay = 0;
        for (int frames = 0; frames < FrameHeader.CREDITS_PER_ACK && delay == 0 && window.hasCredit(); frames++) {
            delay = sendNext();
        }
        connection.flush();
        return delay;
    }

    private long sendNext() {
        SourcePartition scanned = scanner.current();
        if (outbox.peek() == null) {
            if (scanned != null) {
                scanner.step(scanned, throttle.frameBudget());
            } else {
                outbox.flush();
            }
        }
        SupplyFrame frame = outbox.peek();
        if (frame == null) {
            return scanned != null ? 0 : Long.MAX_VALUE;
        }
        long delay = throttle.admit(frame.rowBytes(), scheduler.nanos());
        if (delay == 0) {
            outbox.remove();
            window.send(frame, connection);
        }
        return delay;
    }

    /** The window's frames are left to the garbage collector, because a socket may still be sending them. */
    void close() {
        outbox.close();
        for (SourcePartition source : sources) {
            if (source != null) {
                source.end();
            }
        }
    }
}
