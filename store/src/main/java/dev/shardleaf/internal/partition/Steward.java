package dev.shardleaf.internal.partition;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.lineage.Stand;

/** Decides where a partition is owned, as a replicator does. Unlike a hook it sees no rows, and writers need not take turns for it. */
public interface Steward {
    /** This thread has written so many keys as the owner, even if that changed nothing. Expiry and eviction do not count. */
    void written(long keys);

    /** The partition is about to take a state, which may be the one that it has. The stand is right for an owner, old or new. It has no writer. */
    void becomes(PartitionState state, Stand stand);

    /** It has taken that state, and has the receiver that goes with it, if any. */
    void hasBecome();
}
