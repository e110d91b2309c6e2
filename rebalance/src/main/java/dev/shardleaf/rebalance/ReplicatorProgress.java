package dev.shardleaf.rebalance;

import java.util.SortedSet;

/** How far a {@link Replicator} had come at one moment. Immutable. Later versions may add methods, so do not implement it. */
public interface ReplicatorProgress {
    /** Returns the number of the latest assignment, or -1 before the first. */
    long assignment();

    /** Returns how many partitions each table has. */
    int partitions();

    /** Returns for how many of them this node has done its part: it owns them with whole backups, is their backup, or holds nothing. */
    int partitionsSettled();

    /** Returns the partitions of which no node that can be reached has a copy. They take no reads and no writes. */
    SortedSet<Integer> lost();

    /** Returns the partitions whose copies on this node are unrelated to the cluster's. They wait for the host to drop them. */
    SortedSet<Integer> conflicts();
}
