/**
 * Rows on the heap, and their order. They have the same encoding as in pages, files and messages, which is
 * {@link RowFormat}. A {@link RowList} is either a {@link RowBuffer}, which owns its bytes, or a {@link RowSelection}
 * of another list's rows. {@link SortedRows} sorts a batch and removes repeated keys, as an index needs it.
 *
 * <p>There are two kinds of hash. {@link Hashing} is public and fixed, because all nodes must agree on partitions and
 * digests. Anyone can make keys collide under it, whatever its seed. So whatever places users' keys in memory uses a
 * {@link KeyedHash} under a secret instead: hash indexes, the eviction policy, the filter of evicted keys, a loader's
 * buffers, and a {@link LatestRows} of more than 63 rows.
 */
@NullMarked
package dev.shardleaf.core.internal.row;

import org.jspecify.annotations.NullMarked;
