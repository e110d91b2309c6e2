/**
 * A table as bytes ({@code RawTable}), its partitions ({@code LocalPartition}), and their states and locks. Reads and writes are built
 * on it. It changes no single row, and knows {@code room} only as a {@code RoomSource}.
 *
 * <p>Lock order: the write gate, pins by table name and partition number, turns in the same order, an index's locks.
 * {@code docs/design.md} lists every lock.
 */
@NullMarked
package dev.shardleaf.internal.partition;

import org.jspecify.annotations.NullMarked;
