/**
 * The bulk load. Rows are written once, to pages that belong to the load, and their partition adopts those pages at the
 * commit. Only a few bytes for each row are sorted. They are on pages too, so the heap holds only one chunk of them for
 * each thread.
 *
 * <ol>
 *   <li>A {@link Feeder} creates a batch of rows in each partition's {@link PartitionLoad}, which also keeps, or
 *       <em>stages</em>, their future index entries.
 *   <li>{@link LoadCommit} locks the partitions. Each partition's load sorts its entries into the index's order, picks
 *       one row for each key and looks that key up, which is called <em>settling</em>. So a duplicate is found before
 *       the table changes.
 *   <li>The rows go to the journal, and the entries go into the index in one pass. If that fails, the entries are taken
 *       out again, which needs no page.
 *   <li>Backups hear of the changes, and the rows that were replaced are freed.
 * </ol>
 *
 * <p>The commit cannot release its locks and retry, so in an evicting table it gathers its pages first.
 *
 * <p>A {@link TreeLoad} stages each row's key, link and ordinal, and sorts them by merging runs of 2 MiB. A
 * {@link HashLoad} stages 40 bits of the hash in place of the key. Hashes are short and evenly spread, so it sorts them
 * by splitting on their bits until a piece fits the processor's cache, which takes about a third of the time.
 *
 * <p>The {@code load} command feeds a bulk load with blocks of whole records, and uses line numbers as the ordinals.
 * Only cutting the blocks and counting the lines is serial, because the meaning of a line break depends on every quote
 * before it.
 *
 * <p>Lock order: the write gate, the {@link OpenLoad}'s lock, the partitions by number, a {@link PartitionLoad}'s
 * monitor.
 */
@NullMarked
package dev.shardleaf.internal.bulk;

import org.jspecify.annotations.NullMarked;
