package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.partition.PartitionGroup;
import dev.shardleaf.internal.transfer.Intake;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** One partition of every table in a transfer. Its lanes become complete together, and are owned together. */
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
    private final PartitionGroup partitions;
    Stage stage = Stage.WANTED;

    /** Whether the copy has been complete, in any session. */
    boolean counted;

    /** Whether the host promoted or dropped a lane, and so took the copy out of the transfer. */
    boolean withdrawn;

    private int lanesArrived;

    Copy(int partition, Lane[] lanes, PartitionGroup partitions) {
        this.partition = partition;
        this.lanes = lanes;
        this.commits = new ArrivingCommits(lanes);
        this.partitions = partitions;
    }

    /** Counts a lane's END or SEALED, and returns whether every lane has now had it. */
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

    /** Whether the host has promoted or dropped a lane. */
    boolean isDetached() {
        for (Lane lane : lanes) {
            if (lane.intake.isDetached()) {
                return true;
            }
        }
        return false;
    }

    boolean isOwned() {
        for (Lane lane : lanes) {
            if (lane.intake.partition().state() != PartitionState.OWNING) {
                return false;
            }
        }
        return true;
    }

    /** Makes every lane {@code BACKUP} of a partition in this store. */
    void follow(long storeId) {
        finishTogether(PartitionState.BACKUP, lane -> {
            lane.intake.follow(lane.position);
            lane.completePosition = lane.position;
            lane.followedStore = storeId;
            lane.successorStore = 0;
        });
        stage = Stage.FOLLOWING;
    }

    /** Makes every lane {@code OWNING}. */
    void own() {
        finishTogether(PartitionState.OWNING, lane -> lane.intake.own(lane.position));
        stopDigests();
        stage = Stage.FINISHED;
    }

    private void finishTogether(PartitionState state, Consumer<Lane> finish) {
        Map<Intake, Long> positions = new LinkedHashMap<>();
        for (Lane lane : lanes) {
            positions.put(lane.intake, lane.position);
        }
        partitions.exclusively(() -> {
            Intake.commit(positions, state);
            for (Lane lane : lanes) {
                finish.accept(lane);
            }
        });
    }

    /** Lets go of every lane. One that is incomplete goes back to what it held before. */
    void abandon() {
        stage = Stage.FINISHED;
        commits.discard();
        stopDigests();
        for (Lane lane : lanes) {
            lane.intake.close();
        }
    }

    void stopDigests() {
        for (Lane lane : lanes) {
            lane.stopDigest();
        }
    }
}
