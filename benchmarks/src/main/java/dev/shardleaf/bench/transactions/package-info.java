/** Measures transactions, and what an open snapshot costs writers, readers and memory. */
@NullMarked
package dev.shardleaf.bench.transactions;

import org.jspecify.annotations.NullMarked;
