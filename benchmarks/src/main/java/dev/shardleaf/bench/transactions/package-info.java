/**
 * Times transactions in memory, beside RocksDB's optimistic transactions. To time reads and writes while a snapshot is
 * open, run {@code ./shardleaf-bench features --cases snapshot}.
 *
 * <p>A transaction puts 100 random keys with 100-byte values, either after reading them in one call or without reading.
 * JMH times one thread and two, and the time includes attempts that failed with a conflict. With two threads, the
 * figure is the elapsed time divided by the transactions of both. At the end, a sample of the rows is checked for lost
 * updates.
 *
 * <p>RocksDB is an {@code OptimisticTransactionDB} with the settings in {@link dev.shardleaf.bench.bytes}, and with
 * Bloom filters in its memtables too. After the load it is compacted into one sorted run, which is read into its block
 * cache. Each transaction takes a snapshot and reads with the batched multi-get. Shardleaf's tree is compared with
 * RocksDB's skip-list memtable, and its hash table with the hash memtable. The skip list has 64 MiB, or 8 MiB where
 * transactions only write; each is the faster of the two sizes for its workload.
 *
 * <p>A second thread gains Shardleaf little here. Commits that share a partition run one after the other, and two
 * commits of 100 random keys practically always share one. The start of a transaction also waits for a commit in
 * progress, and each commit saves old versions for the other thread's transaction.
 */
@NullMarked
package dev.shardleaf.bench.transactions;

import org.jspecify.annotations.NullMarked;
