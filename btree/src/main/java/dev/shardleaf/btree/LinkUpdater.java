package dev.shardleaf.btree;

/** The closure of {@link BPlusTree#invokeAll}. */
@FunctionalInterface
public interface LinkUpdater {
    /**
     * Returns the link that a key is to have, or {@link BPlusTree#ABSENT} to remove it.
     *
     * @param row the key's position in the batch
     * @param link the link that it has now, or {@code ABSENT}
     */
    long update(int row, long link);
}
