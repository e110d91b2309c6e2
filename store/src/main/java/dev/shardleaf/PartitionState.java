package dev.shardleaf;

/**
 * What this store holds of a partition, and so what it allows.
 *
 * <p>In a store with a directory, a partition that is being received bypasses the log. Its rows go to a file as they
 * arrive, and one record commits them. Partitions share those files and their syncs. So one that has all its rows stays
 * {@code MOVING} for up to a quarter of a second, or until 32 MiB or 256 partitions are ready. It does not wait if it
 * replaces rows and less than 128 MiB of the cap is free. After a crash, a partition comes back as follows:
 *
 * <ul>
 *   <li>If it was {@code MOVING} and had held no rows, it is {@code EVICTED}.
 *   <li>If it was being replaced, it has its old rows and state, or has the differences from its source applied. An
 *       owner that has learned of a later owner is {@code RENTING}.
 *   <li>If it had become {@code OWNING} or {@code BACKUP}, it still is. The copy is synced, together with the other
 *       tables of its transfer, before that state is visible.
 *   <li>If it was sealed for a handoff and the receiver may know that, it is {@code RENTING} for the same transfer.
 * </ul>
 *
 * <p>Your own writes to a {@code MOVING} partition become durable with the copy, and are lost with it. A backup reports
 * a position to its source only once that is as safe as a write under the backup's own {@link Durability}. No transfer
 * restarts by itself after a crash. Start it again with {@code replace(true)}, and a partition that was complete
 * receives only the differences.
 */
public enum PartitionState {
    /** Complete, readable and writable. The default for a new table. */
    OWNING,

    /** Being received. It refuses reads, but accepts puts and removals, which win over the rows that arrive. */
    MOVING,

    /** A complete copy that follows its source. Readable; {@link Partition#own} promotes it. */
    BACKUP,

    /** Sealed against writes, to be handed off to another store. Readable; {@link Partition#own} unseals it. */
    RENTING,

    /** Not here. {@link Partition#own} starts it empty. */
    EVICTED
}
