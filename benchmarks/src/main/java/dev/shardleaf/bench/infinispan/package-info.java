/**
 * Measures Shardleaf as a store inside Infinispan, beside Infinispan's file store and its off-heap container.
 *
 * <h2>The part {@code speed}</h2>
 *
 * <p>One thread calls a local cache of 256 segments, with {@code Long} keys and 100-byte values. The heap holds 1,000
 * entries, so nearly every read goes to the store. Puts overwrite, and do not ask for the old value. Only the last of
 * the three passes counts. The calls with 512 in flight imitate how a state transfer calls a store; no transfer between
 * nodes is timed.
 *
 * <ul>
 *   <li><b>The file store</b> is Infinispan's default, the soft-index store. Its index is in memory-backed storage,
 *       with a queue of 100,000, and its files have 256 MiB; these settings make its reads faster than its defaults do.
 *       All of its data fits the operating system's page cache. Unlike Shardleaf, it can hold more data than fits in
 *       memory.
 *   <li><b>The empty store</b> keeps nothing, and computes each value from its key. Its time is that of Infinispan and
 *       the benchmark, so it gives the best ratio that any store could reach.
 *   <li><b>Shardleaf</b> with {@code WRITTEN} is compared with the file store without {@code sync-writes}, and with
 *       {@code SYNCED} it is compared with the file store with {@code sync-writes}. The table for Shardleaf in memory
 *       does not compare like with like, because only the file store then writes to the disk.
 * </ul>
 *
 * <h2>What Infinispan hides</h2>
 *
 * <ul>
 *   <li>Reads, and all calls without a directory, consist mostly of Infinispan's own time. A faster store would hardly
 *       show.
 *   <li>A single {@code put} to a directory mostly waits for threads. A store must not touch the disk on its caller's
 *       thread, so the write wakes a blocking thread, which then wakes the caller.
 *   <li>A single synced {@code put} waits for one sync in either store. Many puts in flight share that sync.
 * </ul>
 *
 * <h2>The part {@code space}</h2>
 *
 * <p>Each contender is loaded by {@code putAll}, in one JVM. The off-heap container has no bound, which makes its
 * entries smallest. Growth is that of the process's resident memory over the last nine tenths of the load, and includes
 * whatever else the JVM took meanwhile.
 */
@NullMarked
package dev.shardleaf.bench.infinispan;

import org.jspecify.annotations.NullMarked;
