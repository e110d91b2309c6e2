/**
 * The store's own threads. A {@link Crew} shares one task between threads, a {@link Chore} repeats a task at intervals,
 * and {@link Abandoned} cleans up after objects that a user has not closed. This package knows nothing of tables.
 */
package dev.shardleaf.internal.threads;
