/**
 * Keeps the old versions of rows for as long as a snapshot needs them. It knows nothing of tables' locks, codecs or the
 * log.
 *
 * <p>Indexes and data pages hold only current rows, with no version field. Snapshots are numbered as they open, and
 * each opens while no write is in progress. Before a writer changes a row, it saves the old version in the newest
 * snapshot's {@link Layer}. A snapshot applies the layers from its own number up:
 *
 * <pre>
 * step                                           row k    layer 1                  layer 2
 * k is a; snapshot 1 opens; k is put twice       c        k was a
 * snapshot 2 opens; k is removed; n is put                k was a                  k was c; n was absent
 * snapshot 2 closes; its layer is folded down             k was a; n was absent
 * snapshot 1 closes; its layer's pages are freed
 * </pre>
 *
 * <p>So nothing is left for a vacuum to clean up. Versions wait on the heap and are stored as a batch, so those of a
 * short transaction never reach a page. A clear, a drop or a transfer saves no versions, and keeps the partition's old
 * {@link Generation} of pages instead. Saving the old version of an evicted row would free nothing, so a full store
 * only notes its key in {@link LostKeys}.
 *
 * <p>A reader takes the current row first and the layers second. Whatever change it has seen, it therefore finds the
 * version that undoes it. A large row's {@link Version} is a patch, which takes from the newer row only the bytes that
 * both rows have in the same place. The patch is thus right whether or not its change has happened yet, so snapshots do
 * not force writers to take the partition's write lock. Two patches can be joined without reading the row.
 *
 * <p>A {@link History}'s lock comes after every lock of the write path except latches. Its holder runs no user code,
 * makes no room and waits for no writer, so it can be taken from a closure, and from an allocation that evicts.
 */
@NullMarked
package dev.shardleaf.internal.versions;

import org.jspecify.annotations.NullMarked;
