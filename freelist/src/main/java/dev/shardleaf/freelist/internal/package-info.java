/**
 * Finds room for rows. Owns data pages, fragment pages and the buckets that group data pages by their room. Knows
 * nothing of indexes or partitions. Lock order: a data page, then the buckets, then a fragment page.
 */
@NullMarked
package dev.shardleaf.freelist.internal;

import org.jspecify.annotations.NullMarked;
