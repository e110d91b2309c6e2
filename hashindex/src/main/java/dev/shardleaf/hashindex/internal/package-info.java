/**
 * The hash index: linear hashing over page memory, with one table for each partition. Owns the bucket pages and their
 * directory. {@link HashTable} is the shared state, and explains why readers need no lock.
 *
 * <p>An entry takes 11 bytes: a fingerprint, a <em>rank</em> and a link. The fingerprint is 8 bits of the key's hash.
 * The rank is another 32 bits, reversed, and chooses the bucket and the page (see {@link Tag}). The key stays in its
 * row, which is read only when all 40 bits match, and never by a split. There are four levels:
 *
 * <ul>
 *   <li>The {@link BucketDirectory}, on the heap, lists the pages of each bucket.
 *   <li>A bucket covers one range of ranks, which its 1 to 15 pages share evenly. When a page is full, the bucket is
 *       rewritten with one more. Buckets split one at a time, so that the average bucket keeps four pages.
 *   <li>A {@link BucketPage} of 4 KiB has 31 slots and up to 320 entries. Only ranks that bunch up need overflow pages.
 *   <li>A slot holds 11 entries, and overflows into the next (see {@link Slots}).
 * </ul>
 *
 * <p>A batch's new keys are sorted by rank, and added in one pass by {@link BulkMerge}. Removing a key allocates
 * nothing.
 *
 * <p>Scans go by rank and then by key, an order that no split or merge changes. Rows that arrive in this order would
 * pile up in the first pages of a small index, so a transfer or a recovery sizes the index first.
 *
 * <h2>The secret</h2>
 *
 * <p>The public hash chooses a key's partition, and a secret hash chooses its place there. The secret is in the table's
 * {@code KeyOrder}, which its partitions and their old versions share, and is never sent to another node. A table in
 * memory draws it at random. A table in a directory derives it from the store's random id and its own id, so that its
 * checkpointed rows are still in order when it is reopened. Rows in any other order, from another node or a salvaged
 * store, are sorted a batch at a time by {@code Preloader} and {@code Restore}.
 *
 * <p>Callers must be inside a gate of the pool. Lock order: a table's lock, its pages, a data page. No page is
 * allocated and no updater runs while a page is latched.
 */
@NullMarked
package dev.shardleaf.hashindex.internal;

import org.jspecify.annotations.NullMarked;
