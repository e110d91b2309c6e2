/**
 * Frees pages in a full store. {@link Room} has four <em>cures</em>, which it tries in one order: it removes expired
 * rows, compacts, evicts, and finally refuses the write. Holes that make up less than a sixteenth of a partition are
 * compacted only after eviction has failed, because new rows will fill them. Expired and evicted rows are removed
 * through the {@code PartitionWriter}, so listeners, backups and the log hear of them.
 *
 * <h2>Waiting for room</h2>
 *
 * <p>A batch or a commit asks for room before it takes its locks. If it would not fit even after eviction, nothing is
 * evicted for it. A writer that runs out of pages later releases the index and asks again. It keeps its partition's
 * write lock, so that its closure need not run again, but <em>lends</em> the partition to whichever writer is being
 * served. Waiting writers therefore never wait for each other.
 *
 * <p>Since a waiting writer holds locks, the cures only try the locks of other writers, in a {@link Visit}. They keep
 * trying for up to half a second, or for ten seconds if rows could be evicted. A commit gathers its pages before it
 * takes its locks, so it may end up waiting for a writer that has no pages. That writer may take the commit's pages as
 * a last resort.
 *
 * <h2>Expiry</h2>
 *
 * <p>There are no timers. A row's deadline is in its header, a data page keeps its earliest deadline, and
 * {@code DeadlineTree} keeps the minimum of every 32 pages. The last two may be too early, because writes only ever
 * lower them. {@link ExpiryScan} makes them exact again, so overwriting a row leaves nothing behind. {@link RowRemover}
 * removes a due page's expired keys as a batch, and checks each deadline again under the key's lock. A backup or an
 * unfinished bulk load may not remove rows, so its due pages are <em>parked</em>: sweeps skip them until some partition
 * becomes {@code OWNING} or a load commits.
 *
 * <h2>Compaction</h2>
 *
 * <p>{@link Compactor} takes the emptiest page of the sparsest partition, and moves its rows into the holes of other
 * pages. A row's key leads to its index entry, which is latched for the move. A row without an entry belongs to a
 * writer that is still at work, and stays. Sparse index pages are merged. {@code Store.compact} also moves the contents
 * of the highest chunks of memory into the lowest free pages, shuts both gates for a moment, and releases the chunks
 * that are then free.
 *
 * <h2>Eviction</h2>
 *
 * <p>The {@code policy} package ranks the rows, and the lowest eighth of them are candidates for eviction. Each
 * partition's {@link EvictionHand} goes round its pages, oldest first, and removes the candidates as a batch. A writer
 * starts with its own partition, and then tries random pages of the store.
 *
 * <p>A table's memory bound is a {@code PageBudget} that its owned partitions draw on. To the write path, a table at
 * its bound looks like a full store, and the same cures are applied to that table alone. Such a table has a
 * {@code Ranking} of its own, because beside a larger table all its rows would seem to be of one age. In a full store,
 * each ranking gives up rows in proportion to its pages.
 */
@NullMarked
package dev.shardleaf.internal.room;

import org.jspecify.annotations.NullMarked;
