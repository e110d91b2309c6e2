package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.internal.transfer.CopyCursor;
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
        /** Owned, or taken out of the transfer by the host. */
        FINISHED
    }

    final int partition;
    final TableCopy[] tableCopies;
    final ArrivingCommits commits;
    final IntakeGroup intakes;
    Phase phase = Phase.WANTED;

    /** Whether the copy has ever been complete, and so is counted in the progress. */
    boolean counted;

    /** Whether the host promoted or dropped any table's partition, and so took the copy out of the transfer. */
    boolean withdrawn;

    private int tablesArrived;

    Copy(List<TransferTable> tables, IntakeGroup intakes, CopyCursor.Scratch scratch) {
        this.intakes = intakes;
        partition = intakes.partition();
        tableCopies = new TableCopy[tables.size()];
        for (int table = 0; table < tableCopies.length; table++) {
            tableCopies[table] = new TableCopy(
                    tables.get(table), partition, intakes.intake(table), intakes.newDigest(table, scratch));
        }
        commits = new ArrivingCommits(tableCopies);
    }

    /** Counts one table's END or SEALED, and returns whether every table has now had it. */
    boolean tableArrived() {
        tablesArrived = (tablesArrived + 1) % tableCopies.length;
        return tablesArrived == 0;
    }

    void restart() {
        if (phase != Phase.FINISHED) {
            phase = Phase.WANTED;
            tablesArrived = 0;
            commits.discard();
            stopDigests();
        }
    }

    /** Lists the copy of every table, which must have all its rows. */
    void addTo(List<Intake.Whole> whole) {
        for (TableCopy tableCopy : tableCopies) {
            whole.add(new Intake.Whole(tableCopy.intake, tableCopy.position));
        }
    }

    /** Notes that the copy has become a {@code BACKUP}, supplied by the store that has this id. */
    void noteFollowing(long storeId) {
        for (TableCopy tableCopy : tableCopies) {
            tableCopy.completePosition = tableCopy.position;
            tableCopy.followedStore = storeId;
            tableCopy.successorStore = 0;
        }
        phase = Phase.FOLLOWING;
    }

    /** Notes that the copy has become {@code OWNING}. */
    void noteOwned() {
        stopDigests();
        phase = Phase.FINISHED;
    }

    /** Stops receiving. A partition that is incomplete goes back to what it held before. */
    void abandon() {
        phase = Phase.FINISHED;
        commits.discard();
        stopDigests();
        intakes.close();
    }

    void stopDigests() {
        for (TableCopy tableCopy : tableCopies) {
            tableCopy.digest.stop();
        }
    }
}
