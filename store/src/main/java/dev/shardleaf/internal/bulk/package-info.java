/**
 * The bulk load. Rows are written once, to pages of the load's own, and their partition adopts those pages at the
 * commit. What is sorted is a few bytes for each row, on pages too, so the heap holds only a chunk for each thread.
 *
 * <ol>
 *   <li>A {@code Feeder} creates a batch of rows in each partition's {@code PartitionLoad}, and adds
 *       their index entries to its {@code IndexStage}.
 *   <li>{@code LoadCommit} holds the partitions. Each stage puts its rows in the index's order, picks one for
 *       each key and looks the key up, which is called <em>settling</em>. So a duplicate is found before the table changes.
 *   <li>The rows go to the journal, and into the index. If that fails, the stage undoes it, which needs no page.
 *   <li>Followers hear of the changes, and the rows that were replaced are freed.
 * </ol>
 *
 * A tree's stage sorts keys, by merging runs. A hash index's sorts hashes, which are short and evenly spread, by
 * splitting: that takes a third of the time.
 *
 * <p>Lock order: the write gate, the load's lock, partitions by number, a stage's monitor.
 */
@NullMarked
package dev.shardleaf.internal.bulk;

import org.jspecify.annotations.NullMarked;
