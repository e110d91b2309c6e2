/** The store's own threads: a crew for one task, and a chore that comes round again. Knows nothing of tables. */
package dev.shardleaf.internal.threads;
