/**
 * Finds room for rows. Owns data pages, fragment pages and the buckets that group data pages by their room. Knows
 * nothing of partitions, and reaches an index only through the interfaces of the core. Lock order: a data page, then the
 * buckets, then a fragment page.
 */
@NullMarked
package dev.shardleaf.freelist.internal;

import org.jspecify.annotations.NullMarked;
