package dev.shardleaf;

/** What this store holds of a partition, and so what it allows. */
public enum PartitionState {
    /** Complete, readable and writable. The default for a new table. */
    OWNING,

    /** Being received. It takes puts and removals, which beat the supply, and refuses all that would read it. */
    MOVING,

    /** A complete copy that follows its source. Readable; {@link Partition#own} promotes it. */
    BACKUP,

    /** Sealed for a handoff. Readable; {@link Partition#own} unseals it. */
    RENTING,

    /** Not here. {@link Partition#own} starts it empty. */
    EVICTED
}
