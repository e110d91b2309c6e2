package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.rebalance.ReplicatorProgress;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/** How far a node had come at one moment. */
record Status(
        long assignment, int partitions, int partitionsSettled, SortedSet<Integer> lost, SortedSet<Integer> conflicts)
        implements ReplicatorProgress {
    static Status atStart(int partitions) {
        return new Status(-1, partitions, 0, Collections.emptySortedSet(), Collections.emptySortedSet());
    }

    /** Returns the next status, where only these seats may have changed. */
    Status after(long number, int settled, List<Seat> changed) {
        return new Status(
                number,
                partitions,
                settled,
                revised(lost, changed, Seat::isLost),
                revised(conflicts, changed, Seat::hasConflict));
    }

    private static SortedSet<Integer> revised(SortedSet<Integer> before, List<Seat> changed, Predicate<Seat> belongs) {
        SortedSet<Integer> after = new TreeSet<>(before);
        for (Seat seat : changed) {
            if (belongs.test(seat)) {
                after.add(seat.replica.partition);
            } else {
                after.remove(seat.replica.partition);
            }
        }
        return Collections.unmodifiableSortedSet(after);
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
