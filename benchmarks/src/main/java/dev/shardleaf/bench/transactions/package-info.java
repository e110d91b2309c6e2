/** Measures commits, beside those of RocksDB. */
@NullMarked
package dev.shardleaf.bench.transactions;

import org.jspecify.annotations.NullMarked;
