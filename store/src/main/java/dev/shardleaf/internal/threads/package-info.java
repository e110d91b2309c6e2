/**
 * The store's own threads: a crew for one task, a chore that comes round again, and a cleaner. Knows nothing of tables.
 */
package dev.shardleaf.internal.threads;
