package dev.shardleaf.durability.internal;

/** The rows in a store's memory, as a checkpoint needs them. */
public interface Images {
    /** Returns how many bytes a checkpoint writes for a partition, erring on the high side. It takes no lock. */
    long bytes(int table, int partition);

    /** Like {@link #bytes}, for the whole store and its manifest. */
    long totalBytes();

    /**
     * Writes a partition's rows, beside its writers. Each key that they do not touch meanwhile must be written as it
     * is, and whatever they did to the others must have been appended to the log when this returns.
     */
    void copy(int table, int partition, RunWriter out);
}
