package dev.shardleaf;

import dev.shardleaf.internal.definition.BuiltInPartitioner;

/**
 * Maps encoded keys to partitions. It must be thread-safe, and give the same answer on every node, for ever. If you
 * implement it, create the table with it on each node before you start a transfer.
 *
 * <p>The built-in partitioners map keys in the same way in every JVM and version. They put a prefix or a first part
 * where it would be as a key by itself, so related rows of two tables with the same partition count share a partition
 * number. A scan or a {@code removeRange} within one such prefix or part visits only its partition.
 */
public interface Partitioner {
    /** Returns the default, which spreads keys evenly by a hash that is the same in every JVM and version. */
    static Partitioner hash() {
        return BuiltInPartitioner.WHOLE_KEY;
    }

    /**
     * Returns a partitioner that keeps keys with the same first bytes together, in the partition that {@link #hash()}
     * gives those bytes alone. A shorter key counts whole. See also {@link CompositeCodec#byFirstPart()}.
     *
     * @param bytes from 1 to 8,192
     */
    static Partitioner byPrefix(int bytes) {
        return BuiltInPartitioner.byPrefix(bytes);
    }

    /**
     * Returns a name of 1 to 255 characters. Two nodes assume that equal names mean equal mappings, so you cannot use
     * the name of a built-in partitioner: {@code hash}, {@code hash-of-first-part} or
     * {@code hash-of-first-}<i>n</i>{@code -bytes}.
     */
    String name();

    /**
     * Returns a partition from 0 to {@code partitions - 1} for the key, whose bytes must not be kept. Any other answer
     * fails the call with {@link IllegalArgumentException}. It must not write to a store.
     */
    int partitionOf(byte[] key, int offset, int length, int partitions);
}
