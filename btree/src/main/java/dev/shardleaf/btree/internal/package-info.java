/**
 * The B+ tree. Owns the node pages, and knows nothing of rows: a link is just a number. {@link Tree} is the shared
 * state, and explains why readers and writers are safe together. The classes that operate on it are working memory for
 * one thread at a time, and serve any tree.
 *
 * <h2>Lookups</h2>
 *
 * <p>{@link NodePage} draws a node. Its separators are the shortest possible copies of keys, and never links to rows. A
 * lookup aims to wait for main memory only twice, once for the leaf and once for the row. The leaf's parent knows how
 * many entries the leaf has, so {@link LeafGuess} can guess the key's slot, and the leaf's header and the entries
 * around that slot are fetched together. If the guess is wrong, hints in the header lead to the slot. Long keys that
 * begin alike are told apart by a fingerprint (see {@link Ties}), so only a search for an absent key has to wait for
 * their remaining bytes.
 *
 * <p>Leaves have no sibling links. A cursor resumes by key, and holds nothing of the tree between calls.
 *
 * <h2>Batches</h2>
 *
 * <ul>
 *   <li>Scattered keys descend 64 at a time and in step, even across partitions, so that their cache misses overlap
 *       (see {@link TreeProbes}).
 *   <li>Keys that share a leaf need only one descent and one latch.
 *   <li>Keys past the end of the tree, as in a transfer, are built into full nodes from the bottom up.
 * </ul>
 *
 * <h2>Splits and merges</h2>
 *
 * <p>A writer descends like a reader, reserves the leaf, and validates the parent once more. From then on the leaf is
 * known to be the right one, so a closure never has to run twice.
 *
 * <p>Splits follow the inserts. If the inserts into a leaf ascend or descend (see {@link Trend}), the leaf is cut
 * beside them, so that the part they have passed stays full, and inner nodes are cut as their leaf was. Other splits
 * are even, unless a long prefix changes in the middle half of the node, as it does between the files of two folders.
 * Cutting there makes the index about a quarter smaller for such keys. {@link Packer} fills the leaves that no cut can.
 *
 * <p>A node that is less than a quarter full merges with a sibling if both fit one page. Merging allocates nothing, so
 * a full store can always remove rows.
 *
 * <p>Lock order: a leaf's reservation, the tree's shape lock, node latches, data page latches.
 */
@NullMarked
package dev.shardleaf.btree.internal;

import org.jspecify.annotations.NullMarked;
