/**
 * Snapshots and transactions, on encoded rows: reads of the tables as they were, and a transaction's writes until it
 * commits. The {@code versions} package keeps the old versions of rows, and the {@code write} package applies a commit.
 */
@NullMarked
package dev.shardleaf.internal.snapshot;

import org.jspecify.annotations.NullMarked;
