/**
 * Snapshots and transactions, as bytes: reads of the tables as they were, and a transaction's writes until its commit. Old
 * versions are kept by {@code versions}, and a commit is applied by {@code write}.
 */
@NullMarked
package dev.shardleaf.internal.snapshot;

import org.jspecify.annotations.NullMarked;
