/**
 * Copies rows out of partitions. {@link dev.shardleaf.internal.read.ReadScope} looks up keys, one or a group at a time, and
 * {@link dev.shardleaf.internal.read.MergedScan} merges the scans of partitions. Tables and snapshots both read through these
 * two: a table reads the current rows, and a snapshot adds its {@link dev.shardleaf.internal.read.Overlay}.
 *
 * <p>A reader takes no partition's lock and runs no codec. It enters the read gate for one lookup or one buffer of a scan, and
 * holds nothing between calls. The package uses {@code partition} and {@code versions}, and knows nothing of how rows are written.
 */
@NullMarked
package dev.shardleaf.internal.read;

import org.jspecify.annotations.NullMarked;
