/**
 * Measures a store that evicts: its hit ratios, and its memory over time. To time puts into a full store, run
 * {@code ./shardleaf-bench features --cases eviction}.
 *
 * <h2>The part {@code hits}</h2>
 *
 * <p>A trace is a recorded or generated sequence of keys. Each request is a {@code get} and, if that misses, a
 * {@code put}, on a tree with one partition. {@link HitRatios} says how LRU and Caffeine are sized to match. Caffeine's
 * results vary a little from run to run. The generated traces have a million requests each, and the Zipf distribution
 * in them has 100,000 keys and a skew of 0.9.
 *
 * <p>The recorded traces {@code orm-night}, {@code web07} and {@code web12} are by Jens Wilke of headissue GmbH, under
 * the licence CC BY 4.0. They are not in this repository. Caffeine's repository has them among its simulator's
 * resources, under {@code parser/cache2k}; copies that are compressed with xz must be recompressed with gzip.
 * <b>Shardleaf's eviction policy was tuned on these three traces</b> and on generated traces like those here, so the
 * suite is not an independent test of it.
 *
 * <pre>
 * ./shardleaf-bench cache --parts hits --traces orm-night.trace.gz,web07.trace.gz,web12.trace.gz
 * </pre>
 *
 * <h2>The part {@code soak}</h2>
 *
 * <p>One thread sends up to 50 requests a millisecond to a tree and a hash table that share a memory cap, in a JVM with
 * a heap of 64 MiB. Every 45 seconds the greatest length of a value changes, within a range of 60 bytes to 200 KB. Half
 * of the rows get a time to live of 1 to 512 seconds. The store is verified at each sample. Requests are paced, so
 * their number is not a measure of speed.
 */
@NullMarked
package dev.shardleaf.bench.cache;

import org.jspecify.annotations.NullMarked;
