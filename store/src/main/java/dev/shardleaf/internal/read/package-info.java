/**
 * Copies rows out of partitions. {@link ReadScope} looks up keys, one or a group at a time, and {@link MergedScan}
 * merges the scans of several partitions. Tables and snapshots both read through these two. A table reads the current
 * rows, and a snapshot corrects them with its {@link Overlay}.
 *
 * <p>A scan reads few rows at first and then more (see {@link ReadAhead}). If a table's last two cursors were closed
 * after the same number of rows, as when a caller pages through it, the next cursor reads just that many at once.
 *
 * <p>A reader takes no partition's lock and runs no codec. It enters the read gate for one lookup or one buffer of a
 * scan, and holds nothing between calls. This package uses {@code partition} and {@code versions}, and knows nothing of
 * how rows are written.
 */
@NullMarked
package dev.shardleaf.internal.read;

import org.jspecify.annotations.NullMarked;
