/**
 * Shardleaf and its in-process peers behind one interface, with byte arrays as keys and values. The suites
 * {@code calls} and {@code ycsb} use them.
 *
 * <p>Every peer except {@code ConcurrentSkipListMap} copies values and scanned keys to the heap, as Shardleaf does.
 * Only Shardleaf and RocksDB are given batch calls for random keys; the others make a single call for each key. The
 * adapters in {@code dev.shardleaf.bench.peers} give the reasons for these settings:
 *
 * <ul>
 *   <li><b>LMDB</b> has a writable map, no syncs, and the checks of its Java binding turned off. In {@code calls}, all
 *       its work is one long write transaction. Keys of 8 bytes are its native integer keys, and ascending batches are
 *       appended.
 *   <li><b>RocksDB</b> has no log, compression or read checksums. It has Bloom filters, hash indexes in its data
 *       blocks, and a block cache of 4 GiB that is filled before each warm-up. Batches use {@code WriteBatch} and
 *       multi-get. The time of its writes includes the flush after them, and the compactions that are then due.
 *   <li><b>H2 MVStore</b> has an off-heap file store, and a page cache of 2 GiB in a heap of 6 GiB. It commits once
 *       after the load and once after each later phase of writes, and that time counts.
 *   <li><b>{@code ConcurrentSkipListMap}</b> has a heap of 6 GiB.
 *   <li><b>Chronicle Map</b> is in memory, with no checksums. It is told the number and size of its entries in advance,
 *       so it never has to grow. Shardleaf's hash index is not told.
 *   <li><b>Apache Ignite</b> is one node with an atomic cache in memory.
 * </ul>
 */
@NullMarked
package dev.shardleaf.bench.bytes;

import org.jspecify.annotations.NullMarked;
