/**
 * Runs the core workloads of YCSB, the Yahoo! Cloud Serving Benchmark, on Shardleaf and its peers. The classes that
 * need YCSB itself are in {@code dev.shardleaf.bench.peers}.
 *
 * <p>YCSB's own client thread and {@code CoreWorkload} drive each store from one thread. Each JVM loads records of ten
 * 100-byte fields, and then runs the workloads that {@link CoreMix} defines. Each workload first warms up with a fifth
 * as many operations as are timed. A record is one value in every store, so an update of one field is a {@code get} and
 * a {@code put}.
 *
 * <p>YCSB's {@code dataintegrity} check is on, and a wrong value ends the run. YCSB does not check scans, so the
 * binding does. Neither check can notice a lost update, because YCSB updates a field to the bytes that it already had.
 * Making and checking fields takes most of the time and hides the differences between fast stores, so a second table
 * gives only the time spent inside the store.
 *
 * <p>The default Shardleaf contenders have one partition, which is the fastest for one thread; {@code shardleaf-hash}
 * has a hash table's default of 256. The peers have the settings in {@link dev.shardleaf.bench.bytes}, except that
 * after its load LMDB commits every 1,000 puts.
 *
 * <p>Workload E, which is mostly scans, favours MVStore. Its rows are already on the heap, while Shardleaf copies and
 * validates each row before the caller copies it again.
 */
@NullMarked
package dev.shardleaf.bench.ycsb;

import org.jspecify.annotations.NullMarked;
