/**
 * Times Shardleaf's state stores for Kafka Streams beside Kafka's own. The classes that need Kafka are in
 * {@code dev.shardleaf.bench.peers.kafka}. The suite starts its own broker, so nothing has to be installed.
 *
 * <p>Values have 100 bytes. Kafka's record cache is off, so that every call reaches the store. A ratio is a row's time
 * divided by the first row's.
 *
 * <h2>The contenders</h2>
 *
 * <ul>
 *   <li><b>Shardleaf, persistent</b> logs every change, and hands the log to the operating system at each commit. If
 *       the process is killed, it keeps the last commit.
 *   <li><b>RocksDB with Kafka's settings</b> is the version that Kafka depends on. It has no log or compression, and
 *       has universal compaction, Bloom filters, three write buffers of 16 MiB and a block cache of 50 MiB. If the
 *       process is killed, it keeps only the write buffers that it has flushed.
 *   <li><b>RocksDB, tuned</b> differs in a block cache of 2 GiB, eight write buffers, Bloom filters in those and on the
 *       last level, and hash indexes in its data blocks.
 *   <li><b>Kafka's in-memory store</b> is a {@code TreeMap}, here in a heap of 3 GiB.
 *   <li><b>The store that does nothing</b> shows the time that Kafka Streams and the benchmark take.
 * </ul>
 *
 * <p>Neither persistent store syncs at a commit. RocksDB flushes and compacts on background threads, and whatever of
 * that work is left at the end is not counted. Shardleaf does its work on the calling thread, where all of it is
 * counted.
 *
 * <h2>The part {@code store}</h2>
 *
 * <p>A processor in Kafka's {@code TopologyTestDriver} calls the metered store, which has no changelog, and the task
 * commits after every 100,000 calls. It puts all the keys, and then overwrites each. It then gets a quarter as many
 * keys at random, after as many gets that warm the caches. No read comes between the puts, as when Kafka flushes its
 * cache, so Shardleaf collects them into batches.
 *
 * <p>The restore passes a record for each key to another store's restore callback, 1,000 at a time, and commits. That
 * store is then closed and opened again. RocksDB opens much faster, because Shardleaf loads every row into memory; on a
 * real disk, each close would also wait for a sync. Each JVM first warms up by doing all this with 300,000 keys.
 *
 * <h2>The part {@code broker}</h2>
 *
 * <p>A real application with one thread and no warm-up gets and then puts the key of each input record. Its store has a
 * changelog, its producer sends batches of 256 KiB, and it commits every second. It then deletes its state and restores
 * it from the changelog. After each phase, a sample of the keys is checked.
 *
 * <p>The broker and the application share the machine, and Kafka's own work hides much of the difference between
 * stores. To compare the stores alone, subtract the time of the store that does nothing from each.
 *
 * <pre>
 * ./shardleaf-bench kafka --parts broker --forks 1 --contenders shardleaf,rocksdb-tuned,nothing
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.kafka;

import org.jspecify.annotations.NullMarked;
