/**
 * Linear hashing over page memory. Owns bucket pages and directory pages, and reads keys from the rows that its links
 * point to. {@link dev.shardleaf.hashindex.internal.HashTable} argues the protocol.
 *
 * <p>Callers must be inside a gate of the pool. Lock order: a table's lock, its pages, a data page. No page is allocated
 * and no updater runs while a page is latched.
 */
@NullMarked
package dev.shardleaf.hashindex.internal;

import org.jspecify.annotations.NullMarked;
