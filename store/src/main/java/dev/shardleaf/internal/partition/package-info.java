/**
 * A table as bytes ({@link RawTable}), its partitions ({@link LocalPartition}), and their states and locks. Reads and
 * writes are built on this package. It changes no single row itself, and knows the {@code room} package only as a
 * {@link RoomSource}.
 *
 * <p>A writer <em>pins</em> each partition that it writes, which keeps the partition's state from changing. Where the
 * order of writes matters, it also takes the partition's write lock, which the code calls its <em>turn</em>.
 * {@link PartitionLocks} has both.
 *
 * <p>Lock order: the write gate, pins by table name and partition number, write locks in the same order, an index's
 * locks. {@code docs/design.md} lists every lock.
 */
@NullMarked
package dev.shardleaf.internal.partition;

import org.jspecify.annotations.NullMarked;
