package dev.shardleaf.durability.internal;

/** The rows in a store's memory, as a checkpoint needs them. */
public interface Images {
    /** Returns about how many bytes {@link #copy} would write. It may be far too many if the rows are few. */
    long bytes(int table, int partition);

    /** Returns no more bytes than {@link #copy} would write. A checkpoint is not started on a disk that lacks these. */
    long leastBytes(int table, int partition);

    /**
     * Writes a partition's rows, beside its writers. Each key that they do not touch meanwhile must be written as it is,
     * and whatever they did to the others must have been appended to the log when this returns.
     */
    void copy(int table, int partition, RunWriter out);
}
