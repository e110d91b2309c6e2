package dev.shardleaf.rebalance.internal.demand;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.MismatchException;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.EntryInitializer;
import dev.shardleaf.rebalance.internal.demand.Copy.Phase;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** One numbered stream from one supplier: demands the unfinished copies, and applies what comes. */
final class DemandSession {
    /** Hears of a partition that cannot go on, and may throw to give the supplier up instead. */
    interface Listener {
        void failed(Copy copy, String reason, boolean wasRefused);
    }

    private final long id;

    private final Copies copies;
    private final DemanderSettings settings;
    private final ProgressMeter meter;
    private final SupplyChecker checker;
    private final Requests requests;
    private final Sketcher sketcher;
    private final Listener listener;
    private final ArrayDeque<Copy> toDemand = new ArrayDeque<>();
    private final WholeCopies whole = new WholeCopies();

    /** The partitions whose positions the supplier has not been told. */
    private final BitSet unreported = new BitSet();

    /** The partitions whose RELEASED has yet to come. What comes before it is ignored. */
    private final BitSet releasing = new BitSet();

    private long applied;
    private int creditsToReturn;

    private int incomplete;
    private int unfinished;

    DemandSession(long id, Copies copies, DemanderSettings settings, ProgressMeter meter, Listener listener) {
        this.id = id;
        this.copies = copies;
        this.settings = settings;
        this.meter = meter;
        this.listener = listener;
        checker = new SupplyChecker(copies);
        requests = new Requests(id);
        sketcher = new Sketcher(copies, requests);
        for (Copy copy : copies.all()) {
            if (copy.phase != Phase.FINISHED) {
                add(copy);
            }
        }
    }

    void add(Copy copy) {
        copy.restart();
        toDemand.addLast(copy);
        unfinished++;
        incomplete++;
    }

    long id() {
        return id;
    }

    long applied() {
        return applied;
    }

    Requests requests() {
        return requests;
    }

    /** Whether every copy is following or finished. */
    boolean isComplete() {
        return incomplete == 0;
    }

    boolean isFinished() {
        return unfinished == 0;
    }

    void resume(long requestsApplied) {
        requests.resumeAfter(requestsApplied);
        unreported.or(copies.unfinished()); // The last acknowledgements may have been lost.
    }

    /** Demands the copies that are new, and sketches a slice of one that is held. Returns whether there is more to do now. */
    boolean demandMore() {
        for (int left = toDemand.size(); left > 0; left--) {
            Copy copy = toDemand.removeFirst();
            if (copy.phase == Phase.WANTED && releasing.get(copy.partition)) {
                toDemand.addLast(copy);
            } else if (copy.phase == Phase.WANTED && !releaseIfDetached(copy)) {
                demand(copy);
            }
        }
        return sketcher.step();
    }

    private void demand(Copy copy) {
        for (int table = 0; table < copy.tableCopies.length; table++) {
            Intake intake = copy.tableCopies[table].intake;
            Stand held = intake.stand();
            if (held != null) {
                requests.add(SectionKind.HELD, table, copy.partition)
                        .values(held.position(), intake.canBePatched() ? intake.size() : -1)
                        .values(held.lineage().words());
            }
            checker.expectCopy(table, copy.partition, intake.canBePatched());
        }
        requests.add(SectionKind.DEMAND, 0, copy.partition);
        copy.phase = Phase.DEMANDED;
    }

    void requestSeal(Copy copy, KeyedHash hash) {
        for (int table = 0; table < copy.tableCopies.length; table++) {
            checker.expectSeal(table, copy.partition);
        }
        requests.add(SectionKind.SEAL, 0, copy.partition).values(hash.key0(), hash.key1());
    }

    /** Returns whether the frame was new. */
    boolean onSupply(FrameReader frame, CatchUp catchUp, Handoff handoff) {
        if (!frame.follows(applied)) {
            return false;
        }
        checkAndApply(frame, catchUp, handoff);
        applied++;
        creditsToReturn +=
                frame.rowBytes() < FrameHeader.FRAME_BYTES / 4 ? FrameHeader.CREDITS_PER_ACK : frame.credits();
        return true;
    }

    /** In a stream of large frames, a few share an acknowledgement. A small frame, or one that moves a backup, gets its own at once. */
    boolean isAcknowledgementDue() {
        return creditsToReturn >= FrameHeader.CREDITS_PER_ACK || !unreported.isEmpty();
    }

    void checkAndApply(FrameReader frame, CatchUp catchUp, Handoff handoff) {
        meter.countBytes(checker.check(frame));
        whole.countBytes(frame.rowBytes());
        for (Sections section = frame.sections(); section.next(); ) {
            if (section.kind() == SectionKind.SYNCED) {
                catchUp.echoed(section.mark());
            } else if (section.kind() == SectionKind.PROPERTIES) {
                follow(section, frame.rows());
            } else if (section.kind() == SectionKind.RELEASED) {
                releasing.clear(section.partition());
            } else {
                Copy copy = copies.of(section);
                if (copy.phase != Phase.FINISHED && !releasing.get(copy.partition) && !releaseIfDetached(copy)) {
                    applyOrFail(section, frame.rows(), copy, handoff);
                }
            }
        }
        if (!unreported.isEmpty()) {
            // A position is reported only when it is as safe as a write here would be.
            copies.tables().get(0).awaitDurable();
        }
    }

    private void follow(Sections section, RowList rows) {
        Map<String, String> properties = new HashMap<>();
        for (int row = section.firstRow(); row < section.endRow(); row++) {
            properties.put(new String(rows.key(row), UTF_8), new String(rows.value(row), UTF_8));
        }
        try {
            copies.tables().get(section.table()).follow(properties);
        } catch (MismatchException e) {
            throw WireException.violation(e.reason());
        }
    }

    /** A replicator's other partitions go on when one does not fit, since writers are waiting for them. */
    private void applyOrFail(Sections section, RowList rows, Copy copy, Handoff handoff) {
        try {
            apply(section, rows, copy, handoff);
        } catch (StoreFullException e) {
            if (settings.mode() != Mode.MIRROR) {
                throw e;
            }
            Alerts.TRANSFER.warn("Partition %d cannot be replicated here, and will be tried again. %s"
                    .formatted(copy.partition, e.getMessage()));
            release(copy);
        }
    }

    private void apply(Sections section, RowList rows, Copy copy, Handoff handoff) {
        TableCopy tableCopy = copy.tableCopies[section.table()];
        if (section.kind() == SectionKind.FAILED) {
            listener.failed(copy, section.text(), copy.phase == Phase.DEMANDED);
            release(copy);
        } else if (section.kind() == SectionKind.LINEAGE) {
            tableCopy.lineage = section.lineage();
            tableCopy.intake.expect(tableCopy.lineage);
        } else if (copy.commits.claims(section)) {
            meter.countChanges(copy.commits.take(section, rows));
            notePosition(copy);
        } else if (section.kind() == SectionKind.ROWS) {
            preload(tableCopy, rows, section.firstRow(), section.endRow());
        } else if (section.kind() == SectionKind.COMPARE) {
            sketcher.start(copy, section);
        } else {
            advance(section, rows, copy, handoff);
        }
    }

    /** Applies a section that has a position. */
    private void advance(Sections section, RowList rows, Copy copy, Handoff handoff) {
        TableCopy tableCopy = copy.tableCopies[section.table()];
        tableCopy.position = section.position();
        if (section.idBound() > 0) {
            tableCopy.intake.learnUsedIds(section.idBound());
        }
        switch (section.kind()) {
            case BEGIN -> tableCopy.intake.begin(section.partitionRows());
            case PATCH -> {
                tableCopy.intake.beginPatch();
                meter.countSkippedRows(section.partitionRows());
            }
            case END -> end(copy, tableCopy, section.partitionRows());
            case SEALED -> handoff.sealed(copy, tableCopy, section.partitionRows(), section.digest(), this);
            case CLEAR -> {
                tableCopy.intake.clear(tableCopy.position);
                meter.countChanges(1);
            }
            default -> {
                tableCopy.intake.applyChanges(rows, section.firstRow(), section.endRow(), tableCopy.position);
                meter.countChanges(section.rowCount());
            }
        }
        notePosition(copy);
    }

    /** Hands a scan's rows to the store, and counts them even if that fails. */
    private void preload(TableCopy tableCopy, RowList rows, int from, int to) {
        EntryInitializer initializer = settings.initializer();
        IntPredicate keep = initializer == null
                ? null
                : new InitializerAdapter(initializer, tableCopy.table.name(), tableCopy.partition, rows);
        long rolledBackBefore = tableCopy.intake.rowsRolledBack();
        try {
            for (int next = from; next < to; ) {
                int end = next + Math.min(to - next, settings.maxBatchRows());
                tableCopy.intake.preload(rows, next, end, keep);
                next = end;
            }
        } finally {
            long rolledBack = tableCopy.intake.rowsRolledBack() - rolledBackBefore;
            meter.countRows(to - from, rolledBack);
            tableCopy.table.countReceived(to - from, rolledBack);
        }
    }

    /** Has the supplier told of a copy's positions, if it may be. */
    void notePosition(Copy copy) {
        if (copy.phase == Phase.FOLLOWING) {
            unreported.set(copy.partition);
        }
    }

    private void end(Copy copy, TableCopy tableCopy, long sourceRows) {
        if (!tableCopy.intake.agreesWithCount(sourceRows)) {
            long rows = tableCopy.size();
            throw WireException.violation("partition %d of table '%s' ended with %d of its %d rows"
                    .formatted(copy.partition, tableCopy.table.name(), rows, sourceRows));
        }
        if (copy.tableArrived() && (whole.add(copy) || whole.size() >= incomplete)) {
            completeWholeCopies();
        }
    }

    /** Completes the whole copies if they have waited long enough, and returns the nanoseconds until it should be called again. */
    long completeIfDue(long now) {
        if (whole.untilDue(now) <= 0) {
            completeWholeCopies();
        }
        return whole.untilDue(now);
    }

    void completeWholeCopies() {
        List<Copy> ready = new ArrayList<>();
        for (Copy copy : whole.takeAll()) {
            if (copy.phase == Phase.DEMANDED && !releaseIfDetached(copy)) {
                ready.add(copy);
            }
        }
        complete(ready, settings.follow() ? PartitionState.BACKUP : PartitionState.OWNING);
        for (Copy copy : ready) {
            countComplete(copy);
        }
    }

    /** Gives the partition of every table in these copies a state, in one durable step. */
    private void complete(List<Copy> ready, PartitionState state) {
        if (ready.isEmpty()) {
            return;
        }
        List<Intake.Whole> tableCopies = new ArrayList<>();
        for (Copy copy : ready) {
            copy.addTo(tableCopies, state);
        }
        Intake.complete(tableCopies, state);
        for (Copy copy : ready) {
            if (state == PartitionState.BACKUP) {
                copy.phase = Phase.FOLLOWING;
                unreported.set(copy.partition);
            } else {
                copy.stopSummaries();
                copy.phase = Phase.FINISHED;
                unfinished--;
            }
        }
    }

    private void countComplete(Copy copy) {
        incomplete--;
        if (!copy.counted) {
            copy.counted = true;
            meter.countPartition();
        }
    }

    /** Takes over a following copy whose source is sealed. */
    void own(Copy copy) {
        complete(List.of(copy), PartitionState.OWNING);
        requestRelease(copy);
    }

    /**
     * Releases the copies that the host has promoted or dropped, which a frame would reveal only if it had a change for
     * them.
     */
    void releaseDetached() {
        copies.tables().forEach(TransferTable::checkOpen);
        for (Copy copy : copies.all()) {
            if (copy.phase != Phase.FINISHED) {
                releaseIfDetached(copy);
            }
        }
    }

    /** Stops receiving a copy that the host has promoted or dropped. Returns whether this is one. */
    boolean releaseIfDetached(Copy copy) {
        if (!copy.intakes.isDetached()) {
            return false;
        }
        copies.tables().forEach(TransferTable::checkOpen);

        if (!copy.counted && !copy.intakes.isOwned()) {
            listener.failed(copy, "Partition " + copy.partition + " was dropped while it was being received.", false);
        } else if (!copy.counted) {
            copy.counted = true;
            meter.countPartition();
        }
        release(copy);
        return true;
    }

    /** Stops receiving a copy. One that is not complete goes back to what it held before. */
    void release(Copy copy) {
        if (copy.phase != Phase.WANTED) {
            requestRelease(copy);
        }
        if (copy.phase != Phase.FOLLOWING) {
            incomplete--;
        }
        unfinished--;
        copy.wasReleased = true;
        copy.abandon();
    }

    private void requestRelease(Copy copy) {
        requests.add(SectionKind.RELEASE, 0, copy.partition);
        releasing.set(copy.partition);
    }

    /** Acknowledges what was applied, grants credits, and reports the positions of complete copies. */
    void acknowledge(Connection connection, long maxBytesPerSecond) {
        int partition = unreported.nextSetBit(0);
        do {
            FieldWriter ack = connection
                    .fields()
                    .putLong(requests.sent())
                    .putInt(TransferTable.listenersKeepUp(copies.tables()) ? FrameHeader.MAX_CREDITS : 0)
                    .putLong(maxBytesPerSecond);
            while (partition >= 0 && ack.size() < FrameHeader.FRAME_BYTES / 2) {
                reportPositions(copies.get(partition), ack);
                partition = unreported.nextSetBit(partition + 1);
            }
            connection.acknowledge(applied, ack);
        } while (partition >= 0);
        unreported.clear();
        creditsToReturn = 0;
    }

    private static void reportPositions(Copy copy, FieldWriter ack) {
        if (!copy.isConfirmed()) {
            return;
        }
        for (int table = 0; table < copy.tableCopies.length; table++) {
            ack.section(SectionKind.POSITION, table, copy.partition, 0)
                    .value(copy.tableCopies[table].intake.position());
        }
    }
}
