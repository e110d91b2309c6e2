/**
 * The bulk load. Rows are written once, to pages of the load's own, and their partition adopts those pages at the
 * commit. What is sorted is a small record for each row, on pages too, so the heap holds only a chunk for each thread.
 *
 * <ol>
 *   <li>A {@code Feeder} creates a batch of rows in each partition's {@code Share}, and stages their records.
 *   <li>{@code Commit} sorts the records a chunk at a time, into runs. So far it holds no partition.
 *   <li>It holds the partitions, and a {@code Settler} merges each share's runs, picks one row for each key and looks
 *       the key up. A repeated key is found here, before the table has changed.
 *   <li>An {@code IndexMerge} enters the rows. If pages run out, the records serve to undo it, which needs none.
 *   <li>Followers hear of the changes, and the rows that were replaced are freed.
 * </ol>
 *
 * Lock order: the write gate, the load's lock, partitions by number, a share's monitor.
 */
@NullMarked
package dev.shardleaf.internal.bulk;

import org.jspecify.annotations.NullMarked;
