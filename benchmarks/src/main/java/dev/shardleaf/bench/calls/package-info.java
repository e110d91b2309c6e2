/**
 * Times a table's everyday calls beside those of its peers, for each shape of key. The peers' settings are in
 * {@link dev.shardleaf.bench.bytes}.
 *
 * <p>One thread calls a {@code Table<byte[], byte[]>} with 100-byte values. The store and the table have their default
 * settings, and Shardleaf's JVM has no flags. JMH starts a JVM for each contender and shape of key. The JVM loads its
 * store once, and then gives each call two iterations of warm-up and three timed ones. An iteration draws a tenth as
 * many keys as there are entries, at random from the keys that are present.
 *
 * <ul>
 *   <li>{@code insert} is a {@code put} for each entry, into the empty store. The whole load is one sample, with no
 *       warm-up. {@code insert-batch} is the same load in batches of 1,000.
 *   <li>{@code get} reads one key, and {@code update} gives it a new value.
 *   <li>{@code get-all} and {@code update-batch} do the same for 1,000 keys in one call. Filling the batch is timed.
 *   <li>{@code short-scan} reads 20 rows from a key on. An iteration has a fifth as many scans as other calls have
 *       keys.
 *   <li>{@code full-scan} reads all rows, once in each iteration.
 * </ul>
 *
 * <p>Making keys and values is not timed, and neither is checking them. Every value that a get or a short scan returns
 * is checked in every byte; {@link Rounds} says how a full scan is checked. Work that a peer defers counts towards the
 * writes that caused it.
 *
 * <h2>Shapes of key</h2>
 *
 * <ul>
 *   <li>{@code numbers} are random 8-byte numbers, and {@code uuids} are random UUIDs in 16 bytes.
 *   <li>{@code dense} are the numbers from 0 up, loaded in random order. {@code ascending} loads them in order.
 *   <li>{@code text} is one of four prefixes, such as {@code session:web:}, followed by 16 hex digits.
 *   <li>{@code urls} have one host, one of four sections, and 16 hex digits.
 *   <li>{@code paths} name files in folders by tenant, data set, month and day.
 *   <li>{@code composite} keys hold a tenant's number, a user's name and a time.
 *   <li>{@code file} takes keys of up to 500 bytes from a column of a CSV file ({@link CsvKeys}).
 * </ul>
 *
 * <h2>Where a peer has the advantage</h2>
 *
 * <p>A single lookup in a hash table waits for main memory twice, for the index and then for the row, because a large
 * index does not stay in the processor's cache. A batch overlaps those waits. In a tree, rows lie apart from their leaf
 * on scattered pages, so a scan has a cache miss for each row where LMDB reads on in the leaf. On JDK 22 and later,
 * every access to a page is checked unless native access is enabled.
 *
 * <h2>Other runs</h2>
 *
 * <pre>
 * # All six peers
 * ./shardleaf-bench calls --shapes numbers --peers lmdb,rocksdb,mvstore,skiplist,chronicle,ignite
 * # A sorted load, and a scan after it
 * ./shardleaf-bench calls --shapes ascending --calls insert-batch,full-scan --index tree
 * # A large table, which needs about 9 GiB of memory
 * ./shardleaf-bench calls --shapes numbers --entries 50000000 --peers none
 * # JDK 25 with native access, and JDK 25 on Unsafe
 * ./shardleaf-bench calls --jdk 25 --flags --enable-native-access=ALL-UNNAMED
 * ./shardleaf-bench calls --jdk 25 --flags -Ddev.shardleaf.internal.unsafe=true
 * # A profile of one call
 * ./shardleaf-bench calls --shapes text --index hash --calls get --peers none --profiler stack
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.calls;

import org.jspecify.annotations.NullMarked;
