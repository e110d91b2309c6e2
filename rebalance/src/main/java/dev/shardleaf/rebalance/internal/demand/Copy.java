package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.TransferTable;
import java.util.List;

/**
 * One partition number of every table in a transfer. The tables' copies become complete together, and are owned
 * together.
 */
final class Copy {
    enum Stage {
        /** Not yet demanded in this session. */
        WANTED,
        DEMANDED,
        /** Complete, and kept current by this session. */
        FOLLOWING,
        /** Owned, or taken out of the transfer by the host. */
        FINISHED
    }

    final int partition;
    final Lane[] lanes;
    final ArrivingCommits commits;
    final IntakeGroup intakes;
    Stage stage = Stage.WANTED;

    /** Whether the copy has ever been complete, and so is counted in the progress. */
    boolean counted;

    /** Whether the host promoted or dropped any table's partition, and so took the copy out of the transfer. */
    boolean withdrawn;

    private int lanesArrived;

    Copy(List<TransferTable> tables, IntakeGroup intakes, CopyCursor.Scratch scratch) {
        this.intakes = intakes;
        partition = intakes.partition();
        lanes = new Lane[tables.size()];
        for (int table = 0; table < lanes.length; table++) {
            lanes[table] =
                    new Lane(tables.get(table), partition, intakes.intake(table), intakes.newDigest(table, scratch));
        }
        commits = new ArrivingCommits(lanes);
    }

    /** Counts one table's END or SEALED, and returns whether every table has now had it. */
    boolean laneArrived() {
        lanesArrived = (lanesArrived + 1) % lanes.length;
        return lanesArrived == 0;
    }

    void restart() {
        if (stage != Stage.FINISHED) {
            stage = Stage.WANTED;
            lanesArrived = 0;
            commits.discard();
            stopDigests();
        }
    }

    /** Makes the partition of every table a {@code BACKUP}, supplied by the store that has this id. */
    void follow(long storeId) {
        intakes.complete(PartitionState.BACKUP, positions());
        for (Lane lane : lanes) {
            lane.completePosition = lane.position;
            lane.followedStore = storeId;
            lane.successorStore = 0;
        }
        stage = Stage.FOLLOWING;
    }

    /** Makes the partition of every table {@code OWNING}. */
    void own() {
        intakes.complete(PartitionState.OWNING, positions());
        stopDigests();
        stage = Stage.FINISHED;
    }

    private long[] positions() {
        long[] positions = new long[lanes.length];
        for (int table = 0; table < lanes.length; table++) {
            positions[table] = lanes[table].position;
        }
        return positions;
    }

    /** Stops receiving. A partition that is incomplete goes back to what it held before. */
    void abandon() {
        stage = Stage.FINISHED;
        commits.discard();
        stopDigests();
        intakes.close();
    }

    void stopDigests() {
        for (Lane lane : lanes) {
            lane.digest.stop();
        }
    }
}
