package dev.shardleaf.rebalance;

import java.util.SortedSet;

/** A {@link Replicator}'s progress at one moment. Immutable. Later versions may add methods, so do not implement it. */
public interface ReplicatorProgress {
    /** Returns the number of the latest assignment, or -1 before the first. */
    long assignment();

    /** Returns how many partitions each table has. */
    int partitions();

    /**
     * Returns the number of partitions for which this node has done its part: it owns them and their backups are
     * complete, it is their backup, or it holds nothing of them.
     */
    int partitionsSettled();

    /** Returns the partitions of which no node that can be reached has a copy. They take no reads and no writes. */
    SortedSet<Integer> lost();

    /**
     * Returns the partitions whose copies on this node have writes and are unrelated to the cluster's copies. That
     * happens when two clusters meet, or when a copy comes back after {@link Replicator#startEmpty}. The cluster uses
     * the copy with the later term. This node keeps its rows, and can be neither owner nor backup of the partition
     * until the host drops them.
     */
    SortedSet<Integer> conflicts();
}
