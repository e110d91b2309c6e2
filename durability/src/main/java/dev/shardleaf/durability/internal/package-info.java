/**
 * Keeps batches of rows in a directory: a log, runs of rows that checkpoints and loads write, and a manifest of them.
 * Owns the stored format, which {@code docs/disk-format.md} specifies. Knows nothing of pages, indexes or codecs.
 *
 * <p>Lock order: maintenance, the right to sync the log, the log's write lock, its append lock. A store's writers hold
 * their partitions while they append, so nothing here waits for a partition while it holds a lock of the log.
 */
package dev.shardleaf.durability.internal;
