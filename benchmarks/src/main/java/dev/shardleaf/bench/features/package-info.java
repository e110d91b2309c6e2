/**
 * Measures what each feature costs, as a ratio to the plain operation that it is built on.
 *
 * <p>JMH starts a JVM with no flags for each case. The feature and the plain operation alternate in it, with four
 * iterations each to warm up and five timed ones. Unless a case says otherwise, the table has the default options and
 * 100-byte values, keys are drawn at random, a {@code put} overwrites a row, and a batch has 1,000 rows. Making and
 * checking values is timed on both sides.
 *
 * <h2>How to read the groups</h2>
 *
 * <ul>
 *   <li>{@code scan}: the time of a short scan is given for each of its rows.
 *   <li>{@code threads}: the time is for a row of one thread. So 1x means that two threads have twice the throughput of
 *       one, and 2x means that they gain nothing.
 *   <li>{@code load}: most cases fill an empty table and clear it, and both steps are timed.
 *   <li>{@code snapshot}: reads go to a snapshot since which 1% of the rows have changed. Writes run under a snapshot
 *       that stays open for a quarter as many writes as there are rows, and opening and closing it are timed.
 *   <li>{@code deadline}: every row has a deadline, by the system clock. Only {@code deadline.expiry} has a clock of
 *       its own, and it compares {@code removeExpired} with {@code removeAll}.
 *   <li>{@code eviction}: putting new keys into a full store is compared with filling and clearing the same table in a
 *       store that has room.
 *   <li>{@code listener}: the time includes waiting until the listener has received every change.
 *   <li>{@code directory}: the files are in memory, so this is only the processor time that the log takes.
 * </ul>
 *
 * <h2>Why the most expensive cases cost what they do</h2>
 *
 * <ul>
 *   <li>{@code load.loader-10} and {@code load.bulk-10}: a loader starts and ends a thread, and a bulk load sets up
 *       pages of its own. A batch is the better call for a small number of rows.
 *   <li>{@code scan.short-partitions}: an ordered scan needs a lookup in every partition before it can return its first
 *       row. A table that is read a few rows at a time should have one partition, or be partitioned by a key prefix.
 *   <li>{@code scan.partitions}: merging 256 partitions takes eight comparisons for each row, and 256 buffers that do
 *       not stay in the processor's cache.
 *   <li>{@code transaction.put-1}: each transaction opens and closes a snapshot, and locks its partition. Compiling all
 *       that code can outlast the default warm-up, so measure this case with {@code --millis 500}.
 *   <li>{@code snapshot.scan-hash}: a snapshot merges all partitions by the hashes of their keys, where a plain scan
 *       reads one partition after another.
 *   <li>{@code snapshot.put} and {@code snapshot.write}: the first change to a key copies its old row and inserts that
 *       into a second index. The ratio is higher for a hash table, whose plain writes are cheaper.
 *   <li>{@code eviction.put}: for each new row, an old one is chosen and removed. Without reads, rows leave in the
 *       order in which they came, and whole pages become free. In {@code eviction.put-and-gets}, some rows of every
 *       page are worth keeping, so several rows are examined for each one evicted and new rows go into the holes.
 * </ul>
 *
 * <pre>
 * ./shardleaf-bench features --cases scan.prefix,snapshot
 * ./shardleaf-bench features --cases threads --entries 3000000 --millis 500
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.features;

import org.jspecify.annotations.NullMarked;
