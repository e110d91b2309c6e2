/**
 * The store's own threads: those that share one task, those that repeat a task at intervals, and a cleaner. Knows nothing of
 * tables.
 */
package dev.shardleaf.internal.threads;
