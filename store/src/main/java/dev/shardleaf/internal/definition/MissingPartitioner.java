package dev.shardleaf.internal.definition;

import dev.shardleaf.Partitioner;

/**
 * Stands in for a user's partitioner in a table that was recovered, until the user opens it with the real one. Such a
 * table can be read, by asking every partition for a key, but not written.
 */
public record MissingPartitioner(String name) implements Partitioner {
    @Override
    public int partitionOf(byte[] key, int offset, int length, int partitions) {
        throw new IllegalStateException(
                "Partitioner '" + name + "' is missing. Open its table with options that have it.");
    }
}
