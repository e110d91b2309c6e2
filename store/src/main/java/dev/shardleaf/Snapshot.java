package dev.shardleaf;

import dev.shardleaf.internal.TypedSnapshot;

/**
 * Every table of a store as it was at one moment. Thread-safe. Close it soon, because writers keep the old versions of
 * what they change while it is open. Its cursors end with it.
 *
 * <ul>
 *   <li>Later writes do not change it, and rows do not expire in it: deadlines are judged by the time at which it
 *       opened.
 *   <li>It keeps the rows of a table or partition that is cleared, dropped or replaced by a transfer. Read them through
 *       the {@link Table} that you already had.
 *   <li>A table that is created later is empty in it.
 *   <li>A partition that was not readable when it opened stays so: scans leave it out, and reading one of its keys
 *       throws {@link PartitionStateException}.
 *   <li>It can {@linkplain SnapshotTooOldException lose rows} that a full store evicts.
 * </ul>
 *
 * <p><b>Cost.</b> Each open snapshot keeps at most one old version of a key, however often the key is written. The
 * version is freed when the last snapshot that needs it closes. A small change to a row of 128 bytes or more keeps only
 * the difference, even if the length changes. Shorter and removed rows are kept whole, and a new key needs a small
 * entry to record that it was absent. A transaction keeps no versions for its own commit if no other snapshot is open.
 * Reading a changed table costs one more lookup for each newer open snapshot that has seen writes to it.
 *
 * <p>The newest old versions wait on the heap, so that they can be stored in batches. For each of the last four
 * snapshots and each changed table, that takes about 32 KiB, or an eighth of the table's old versions up to 4 MiB. They
 * count towards {@link Store.Builder#oldVersionShare} and the statistics once they are stored.
 *
 * <p><b>Leaks.</b> A snapshot or transaction that is never closed is closed when the garbage collector finds it
 * unreachable. A warning then says when and by which thread it was opened. It includes the stack trace for a snapshot,
 * and for transactions that began after the first leak.
 */
public sealed interface Snapshot extends ReadView, AutoCloseable permits TypedSnapshot {
    /** Frees the old versions that no other snapshot needs. Closing again does nothing. */
    @Override
    void close();
}
