package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.TransferTable;
import java.util.List;

/**
 * One partition number of every table in a transfer. The tables' copies become complete together, and are owned
 * together.
 */
final class Copy {
    enum Phase {
        /** Not yet demanded in this session. */
        WANTED,
        DEMANDED,
        /** Complete, and kept current by this session. */
        FOLLOWING,
        /** Owned, failed, or taken out of the transfer. */
        FINISHED
    }

    final int partition;
    final TableCopy[] tableCopies;
    final ArrivingCommits commits;
    final IntakeGroup intakes;
    Phase phase = Phase.WANTED;

    /** Whether the copy has ever been complete, and so is counted in the progress. */
    boolean counted;

    /** Whether the copy has left the transfer early: it failed, or the host promoted or dropped any table's partition. */
    boolean wasReleased;

    /** Whether the supplier may count the copy as a backup. */
    boolean confirms = true;

    private int tablesArrived;

    Copy(List<TransferTable> tables, IntakeGroup intakes) {
        this.intakes = intakes;
        partition = intakes.partition();
        tableCopies = new TableCopy[tables.size()];
        for (int table = 0; table < tableCopies.length; table++) {
            tableCopies[table] = new TableCopy(tables.get(table), partition, intakes.intake(table));
        }
        commits = new ArrivingCommits(tableCopies);
    }

    /** Counts one table's COMPARE, END or SEALED, and returns whether every table has now had it. */
    boolean tableArrived() {
        tablesArrived = (tablesArrived + 1) % tableCopies.length;
        return tablesArrived == 0;
    }

    void restart() {
        phase = Phase.WANTED;
        tablesArrived = 0;
        commits.discard();
        stopSummaries();
    }

    /** Lists the copy of every table, which must have all its rows. A handoff starts a term, and a plain copy a branch. */
    void addTo(List<Intake.Whole> whole, PartitionState state) {
        for (TableCopy tableCopy : tableCopies) {
            Stand stand = tableCopy.stand();
            if (state == PartitionState.OWNING) {
                stand = phase == Phase.FOLLOWING ? stand.promoted(0) : stand.branched();
            }
            whole.add(new Intake.Whole(tableCopy.intake, stand));
        }
    }

    /** Returns whether the supplier may be told of the copy's positions. */
    boolean isConfirmed() {
        for (TableCopy tableCopy : tableCopies) {
            if (!tableCopy.intake.hasEveryRow()) {
                return false;
            }
        }
        return confirms && phase == Phase.FOLLOWING;
    }

    /** Stops receiving. A partition that is incomplete goes back to what it held before. */
    void abandon() {
        phase = Phase.FINISHED;
        commits.discard();
        stopSummaries();
        intakes.close();
    }

    void stopSummaries() {
        for (TableCopy tableCopy : tableCopies) {
            tableCopy.stopSummaries();
        }
    }
}
