/**
 * Times the free list and the tree alone, beside those of Apache Ignite.
 *
 * <p>Rows with ascending keys go into a free list and then into a tree, 1,000 at a time. Only those two calls are
 * timed, each in a JVM of its own. The times include the first touch of fresh memory, whose cost can vary widely in a
 * virtual machine. Afterwards every row is read back through the tree and checked.
 *
 * <p>Shardleaf uses the public {@code FreeList.insertDataRows} and {@code BPlusTree.putAll}. Ignite's free list and
 * tree are those of a cache's only partition, called directly: its {@code insertDataRows}, and a {@code putx} for each
 * key. An Ignite row also holds a version and an expiry time.
 */
@NullMarked
package dev.shardleaf.bench.blocks;

import org.jspecify.annotations.NullMarked;
