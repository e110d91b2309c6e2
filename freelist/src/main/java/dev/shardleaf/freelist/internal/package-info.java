/**
 * Finds room for rows. Owns the data pages, the fragment pages of long rows, and the buckets that group data pages by
 * their free space. It knows nothing of partitions, and reaches an index only through the interfaces of the core. A
 * {@link RowHeap} holds the rows of one partition.
 *
 * <p>A {@link DataPage} has slots at its front and rows at its back. A link names a slot, so it stays valid when the
 * page is compacted. For example, a row with an 8-byte key and a 100-byte value takes 112 bytes and a 2-byte slot, so
 * 35 of them fit a 4 KiB page.
 *
 * <h2>Where a row goes</h2>
 *
 * <ul>
 *   <li>The new rows that a batch has for one partition are a <em>group</em>. A group goes whole into the fullest page
 *       that can take it, or else into a fresh page, so that related rows stay together. Once holes exceed an eighth of
 *       the partition, a group fills the largest hole first, and may then lie on two pages.
 *   <li>A {@link RowWriter} measures a large group, plans up to 32 fresh pages, takes them together, and fills each
 *       with one copy.
 *   <li>Rows from a transfer, and a loader's rows outside groups, are unrelated and fill the smallest holes.
 *   <li>In a large partition, single inserts use {@link OpenPages}, so that threads do not queue for one page.
 *   <li>An update stays in its page if it can, and otherwise tries the four pages on either side.
 *   <li>A row longer than a page goes into {@link Fragments}. Its value is never overwritten in place, because a reader
 *       could see half of the change.
 * </ul>
 *
 * <p>Lock order: a data page, then the buckets, then a fragment page.
 */
@NullMarked
package dev.shardleaf.freelist.internal;

import org.jspecify.annotations.NullMarked;
