/**
 * Makes a store outlast its process. It gives the tables and partitions a journal in a directory, and recovers them
 * from there. It translates between the store's terms and those of the durability module, exceptions included.
 * {@link DurableCatalog} is the place to start.
 *
 * <h2>Writing</h2>
 *
 * <p>A write first reserves room in the log, which is where a full disk refuses it. A closure reserves room for its
 * result before that is stored. Memory then changes first, and the log follows while the writer still holds the
 * partition's write lock. So the log has exactly what was applied, including the results of closures and the first part
 * of a batch that failed. The writer waits for the sync afterwards, holding no lock, and one of the waiting writers
 * syncs for all.
 *
 * <h2>Checkpoints</h2>
 *
 * <p>A checkpoint reads a partition like any reader, and takes its write lock only for an instant at the start and at
 * the end. It may therefore contain parts of later batches. Replaying the log makes those whole, because a log entry
 * says what a key becomes, whatever it was before. Partitions share files of up to 64 MiB, so many of them cost only
 * one sync.
 *
 * <h2>Recovery</h2>
 *
 * <p>{@link Replay} reads the log first, and keeps its rows on the heap. {@link RunMerge} then merges each partition's
 * sorted log rows into its last run. So the index is built in one pass, as it is after a clean close. If that needs
 * more pages than the cap allows, {@link Recovery} starts again with a {@link FrugalReplay}.
 */
package dev.shardleaf.internal.durable;
