/**
 * Makes the public building blocks safe to use outside a store, by entering gates, checking arguments and copying the
 * caller's batches. {@code FreeList}, {@code BPlusTree} and {@code HashIndex} are thin covers over the same
 * {@code RowWriter} and {@code IndexAccess} that a store uses.
 *
 * <p>Lock order: the page memory's gate comes before a structure's gate, and an index's gate before a free list's.
 * Nothing inside a free list's gate waits for a closure, which is why a closure may write rows.
 */
@NullMarked
package dev.shardleaf.core.internal.standalone;

import org.jspecify.annotations.NullMarked;
