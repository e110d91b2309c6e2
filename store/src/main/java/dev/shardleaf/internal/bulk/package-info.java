/**
 * The bulk load. Rows are written once, to pages of the load's own, and their partition adopts those pages at the
 * commit. What is sorted is a few bytes for each row, on pages too, so the heap holds only a chunk for each thread.
 *
 * <ol>
 *   <li>A {@code Feeder} creates a batch of rows in each partition's {@code PartitionLoad}, and stages their index entries there.
 *   <li>{@code LoadCommit} holds the partitions. Each share puts its rows in the index's order, picks one for
 *       each key and looks the key up, which is called <em>settling</em>. So a duplicate is found before the table changes.
 *   <li>The rows go to the journal, and into the index. If that fails, each share undoes it, which needs no page.
 *   <li>Followers hear of the changes, and the rows that were replaced are freed.
 * </ol>
 *
 * A {@code TreeLoad} sorts keys, by merging runs. A {@code HashLoad} sorts hashes, which are short and evenly spread, by
 * splitting: that takes a third of the time.
 *
 * <p>Lock order: the write gate, the load's lock, partitions by number, a share's monitor.
 */
@NullMarked
package dev.shardleaf.internal.bulk;

import org.jspecify.annotations.NullMarked;
