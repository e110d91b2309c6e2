package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.Listeners;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.rebalance.internal.demand.Copy.Stage;
import dev.shardleaf.rebalance.internal.transport.Connection;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.BitSet;

/** One numbered stream from one supplier: demands the unfinished copies, and applies what comes. */
final class DemandSession {
    private final long id;
    private final long storeId;
    private final Copies copies;
    private final boolean follow;
    private final Preloader preloader;
    private final Meter meter;
    private final SupplyChecker checker;
    private final Requests requests;

    /** The partitions whose positions the supplier has not been told. */
    private final BitSet unreported = new BitSet();

    private long applied;
    private int nextToDemand;
    private int incomplete;
    private int unfinished;

    DemandSession(long id, long storeId, Copies copies, boolean follow, Preloader preloader, Meter meter) {
        this.id = id;
        this.storeId = storeId;
        this.copies = copies;
        this.follow = follow;
        this.preloader = preloader;
        this.meter = meter;
        checker = new SupplyChecker(copies, storeId);
        requests = new Requests(id);
        for (Copy copy : copies.all()) {
            copy.restart();
        }
        unfinished = copies.unfinished().cardinality();
        incomplete = unfinished;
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

    /** Demands copies until one needs a slice of its rows hashed. Returns whether there is more to do. */
    boolean demandMore() {
        for (boolean hashed = false; nextToDemand < copies.all().size(); nextToDemand++) {
            Copy copy = copies.all().get(nextToDemand);
            if (copy.stage == Stage.WANTED && !releaseIfDetached(copy)) {
                if (hashed || !advanceHeldDigests(copy)) {
                    return true;
                }
                hashed = demand(copy);
            }
        }
        return false;
    }

    private static boolean advanceHeldDigests(Copy copy) {
        boolean known = true;
        for (Lane lane : copy.lanes) {
            known &= !lane.intake.mayMatch() || lane.advanceDigest();
        }
        return known;
    }

    /** Returns whether the demand described any rows that are held. */
    private boolean demand(Copy copy) {
        boolean anyHeld = false;
        for (int table = 0; table < copy.lanes.length; table++) {
            Lane lane = copy.lanes[table];
            boolean held = lane.intake.mayMatch();
            if (held) {
                FieldWriter offer = requests.add(SectionKind.HELD, table, copy.partition);
                lane.intake.offerRows(
                        () -> offer.value(lane.intake.partition().size()).value(lane.digest()));
            }
            checker.expectCopy(table, copy.partition, held);
            anyHeld |= held;
        }
        copy.stopDigests();
        requests.add(SectionKind.DEMAND, 0, copy.partition);
        copy.stage = Stage.DEMANDED;
        return anyHeld;
    }

    void requestSeal(Copy copy) {
        for (int table = 0; table < copy.lanes.length; table++) {
            checker.expectSeal(table, copy.partition);
        }
        requests.add(SectionKind.SEAL, 0, copy.partition);
    }

    /** Returns whether the frame was new. */
    boolean onSupply(FrameReader frame, CatchUp catchUp, Handoff handoff) {
        if (!frame.follows(applied)) {
            return false;
        }
        checkAndApply(frame, catchUp, handoff);
        applied++;
        return true;
    }

    void checkAndApply(FrameReader frame, CatchUp catchUp, Handoff handoff) {
        checker.check(frame);
        for (Sections section = frame.sections(); section.next(); ) {
            if (section.kind() == SectionKind.SYNCED) {
                catchUp.echoed(section.mark());
                continue;
            }
            Copy copy = copies.of(section);
            if (copy.stage != Stage.FINISHED && !releaseIfDetached(copy)) {
                apply(section, frame.rows(), copy, handoff);
            }
        }
        if (!unreported.isEmpty()) {
            copies.journal().acknowledge(); // A position is reported only when it is as safe as a write here would be.
        }
    }

    private void apply(Sections section, RowList rows, Copy copy, Handoff handoff) {
        Lane lane = copy.lanes[section.table()];
        if (copy.commits.claims(section)) {
            meter.countChanges(copy.commits.take(section, rows));
            for (Lane each : copy.lanes) {
                notePosition(copy, each);
            }
            return;
        }
        if (section.kind() == SectionKind.ROWS) {
            preloader.preload(lane, rows, section.firstRow(), section.endRow());
            return;
        }
        lane.position = section.position();
        if (section.idBound() > 0) {
            lane.intake.learnUsedIds(section.idBound());
        }
        switch (section.kind()) {
            case BEGIN -> lane.intake.begin(section.partitionRows());
            case MATCH -> meter.countSkippedRows(section.partitionRows());
            case END -> end(copy, lane, section.partitionRows());
            case SEALED -> handoff.sealed(copy, lane, section.partitionRows(), section.digest(), this);
            case CLEAR -> {
                lane.intake.clear(lane.position);
                meter.countChanges(1);
            }
            default -> {
                lane.intake.applyChanges(rows, section.firstRow(), section.endRow(), lane.position);
                meter.countChanges(section.rowCount());
            }
        }
        notePosition(copy, lane);
    }

    private void notePosition(Copy copy, Lane lane) {
        if (copy.stage == Stage.FOLLOWING) {
            lane.completePosition = lane.position;
            unreported.set(copy.partition);
        }
    }

    private void end(Copy copy, Lane lane, long sourceRows) {
        if (!lane.intake.agreesWithCount(sourceRows)) {
            long rows = lane.intake.partition().size();
            throw WireException.violation("partition %d of table '%s' ended with %d of its %d rows"
                    .formatted(copy.partition, lane.table.name(), rows, sourceRows));
        }
        if (copy.laneArrived()) {
            if (follow) {
                copy.follow(storeId);
            } else {
                own(copy);
            }
            countComplete(copy);
        }
    }

    private void countComplete(Copy copy) {
        incomplete--;
        if (!copy.counted) {
            copy.counted = true;
            meter.countPartition();
        }
    }

    void own(Copy copy) {
        copy.own();
        unfinished--;
        if (follow) {
            requests.add(SectionKind.RELEASE, 0, copy.partition);
        }
    }

    /** Looks for promoted and dropped copies among those that no change has led to. */
    void releaseDetached() {
        copies.tables().forEach(RawTable::checkOpen);
        for (Copy copy : copies.all()) {
            if (copy.stage != Stage.FINISHED) {
                releaseIfDetached(copy);
            }
        }
    }

    /** Stops receiving a complete copy that the host has promoted or dropped. Returns whether this is one. */
    boolean releaseIfDetached(Copy copy) {
        if (!copy.isDetached()) {
            return false;
        }
        copies.tables().forEach(RawTable::checkOpen);
        if (!copy.counted) {
            throw new IllegalStateException(
                    "Partition " + copy.partition + " was dropped while it was being received.");
        }
        if (copy.stage != Stage.FOLLOWING) {
            countComplete(copy);
        }
        copy.withdrawn = true;
        copy.abandon();
        unfinished--;
        requests.add(SectionKind.RELEASE, 0, copy.partition);
        return true;
    }

    /** Acknowledges what was applied, grants credits, and reports the positions of complete copies. */
    void acknowledge(Connection connection, long maxBytesPerSecond) {
        int partition = unreported.nextSetBit(0);
        do {
            FieldWriter ack = connection
                    .fields()
                    .putLong(requests.sent())
                    .putInt(Listeners.paceBriefly(copies.tables()) ? FrameHeader.MAX_CREDITS : 0)
                    .putLong(maxBytesPerSecond);
            while (partition >= 0 && ack.size() < FrameHeader.FRAME_BYTES / 2) {
                reportPositions(copies.get(partition), ack);
                partition = unreported.nextSetBit(partition + 1);
            }
            connection.acknowledge(applied, ack);
        } while (partition >= 0);
        unreported.clear();
    }

    private static void reportPositions(Copy copy, FieldWriter ack) {
        for (int table = 0; copy.stage == Stage.FOLLOWING && table < copy.lanes.length; table++) {
            ack.section(SectionKind.POSITION, table, copy.partition, 0).value(copy.lanes[table].completePosition);
        }
    }
}
