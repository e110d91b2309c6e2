/**
 * Measures a store in a directory on a real disk, beside RocksDB.
 *
 * <p>Values have 100 bytes. Shardleaf has its default settings, with one tree partition or 256 hash partitions. RocksDB
 * has its log on, with four recycled log files, four write buffers and no compression. Each measurement then checks
 * 10,000 random rows, or all rows after single puts.
 *
 * <ul>
 *   <li>{@code synced} and {@code written}: one thread writes batches of 1,000. Each batch is synced, or only handed to
 *       the operating system, before the call returns. "Writing" ends with the last batch, and includes the checkpoints
 *       or compactions that ran meanwhile. "Settled and closed" adds Shardleaf's checkpoint at close, and RocksDB's
 *       last flush with the compactions that are then due.
 *   <li>{@code group}: one thread, and then 16, make synced single puts for a second. This shows the gain from group
 *       commit, in which concurrent writers share one sync.
 *   <li>{@code bulk}: counts all bytes that are written from the creation of the directory, through a bulk load, to its
 *       close.
 *   <li>{@code reopen}: a fresh JVM opens the directory while its files are in the operating system's cache, once after
 *       a crash and once after a close. The crash ends the JVM right after its last synced batch. The baseline writes
 *       the same rows to a tree in memory, in ascending batches of 1,000.
 * </ul>
 *
 * <p>Bytes written are those that the process passed to write calls, and the payload is the keys and values. For
 * Shardleaf's batches they consist of the log, the zeros that reserve room for the log, and the checkpoints. Opening
 * takes longer after a crash because the log must be sorted and replayed. More frequent calls of
 * {@code store.checkpoint()} shorten the log, at the price of more writing.
 *
 * <pre>
 * ./shardleaf-bench durable --parts synced,group --contenders tree,rocksdb --dir PATH
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.durable;

import org.jspecify.annotations.NullMarked;
