/**
 * Changes rows. {@link PartitionWriter} has the steps of a write, and is the place to start. A caller's batch reaches
 * it through a {@link WriteScope}, and a commit through an {@link AtomicWrite}. It asks a {@code RoomSource} for pages
 * and tells a {@code Journal} what has changed, so it knows neither eviction nor files.
 *
 * <h2>Batches</h2>
 *
 * <p>All of a batch's partitions are pinned and checked first, so a partition in the wrong state refuses the batch
 * before anything has changed. Rows for new keys are created together, before the index is locked. A row that replaces
 * another is created later, once it is known not to fit in the old row's place. A row is freed only by the writer that
 * unlinked it or, if it never got an entry, by the writer that created it.
 *
 * <p>No one way of writing a sorted batch is best for all keys, so the writer chooses for each stretch of the batch:
 *
 * <ul>
 *   <li>Scattered keys are looked up 64 at a time with {@code findAll}, so that their cache misses overlap, and are
 *       then written to the leaves just found. Looking up the whole batch first would lose that gain from about a
 *       thousand keys on, because the leaves would have left the cache before they were written.
 *   <li>Where four or more keys share a leaf, one descent for each leaf is cheaper than a lookup for each key, so most
 *       lookups are skipped.
 *   <li>Keys past the end of a leaf, or for an empty hash table, get their links in one step, unless a closure, a hook
 *       or a snapshot must see each of them.
 * </ul>
 *
 * <h2>Commits</h2>
 *
 * <p>A commit conflicts on any key that has had an old version saved since its snapshot. {@link TableCommit} inserts
 * the new keys <em>on probation</em>, while the readers of that partition wait. If pages run out, it removes them
 * again, releases its locks, makes room and starts over. Reserving index pages beforehand would avoid that, but would
 * have to allow for the worst case. A backup applies its owner's commits with the same code.
 *
 * <h2>Long methods</h2>
 *
 * <p>HotSpot inlines any hot method of up to 325 bytes of bytecode, and so compiles it again into each thin caller. On
 * two cores that keeps a fresh JVM's writes in slow code for seconds. So one method at each step of the write path is
 * longer than that on purpose, and {@code InliningTest} keeps it so. Loops over a batch's rows are small methods of
 * their own, which compile at once.
 */
@NullMarked
package dev.shardleaf.internal.write;

import org.jspecify.annotations.NullMarked;
