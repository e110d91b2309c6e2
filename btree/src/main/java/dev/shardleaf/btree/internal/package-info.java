/**
 * The B+ tree. Owns node pages, and knows nothing of rows: a link is just a number.
 *
 * <p>{@link dev.shardleaf.btree.internal.Tree} is the shared state, and argues the protocol. The classes that operate
 * on it are reusable scratch for one thread at a time, and serve any tree. Lock order: a leaf's reservation, the
 * tree's shape lock, node latches, data page latches.
 */
@NullMarked
package dev.shardleaf.btree.internal;

import org.jspecify.annotations.NullMarked;
