package dev.shardleaf.core;

/** The closure of an index's {@code invokeAll}. */
@FunctionalInterface
public interface LinkUpdater {
    /**
     * Returns the link that a key is to have, or the index's {@code ABSENT} to remove it. What this throws reaches the
     * caller, and leaves the key as it was.
     *
     * @param row the key's position in the batch
     * @param link the link that it has now, or {@code ABSENT}
     */
    long update(int row, long link);
}
