package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.rebalance.ReplicatorProgress;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** How far a node had come at one moment. */
record Status(
        long assignment, int partitions, int partitionsSettled, SortedSet<Integer> lost, SortedSet<Integer> conflicts)
        implements ReplicatorProgress {
    static Status of(long number, List<Seat> seats) {
        int settled = 0;
        SortedSet<Integer> lost = new TreeSet<>();
        SortedSet<Integer> conflicts = new TreeSet<>();
        for (Seat seat : seats) {

            settled += seat.isSettled(number) ? 1 : 0;
            if (seat.isLost()) {
                lost.add(seat.replica.partition);
            }
            if (seat.hasConflict()) {
                conflicts.add(seat.replica.partition);
            }
        }
        return new Status(
                number,
                seats.size(),
                settled,
                Collections.unmodifiableSortedSet(lost),
                Collections.unmodifiableSortedSet(conflicts));
    }

    boolean isSettled() {
        return partitionsSettled == partitions;
    }

    void logNewsSince(Status before) {
        if (!before.lost.containsAll(lost)) {
            Alerts.TRANSFER.warn(
                    "No node has a copy of partitions %s. Bring back one that has, or call startEmpty on their owners."
                            .formatted(lost));
        }
        if (!before.conflicts.containsAll(conflicts)) {
            Alerts.TRANSFER.warn(
                    "This node's copies of partitions %s are unrelated to the cluster's, as when two clusters meet. Save the rows that you need, and drop() them here."
                            .formatted(conflicts));
        }
    }
}
