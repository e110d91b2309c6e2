/** Compares the ways to write a batch. Those that the store does not use live only here. */
@NullMarked
package dev.shardleaf.bench.strategy;

import org.jspecify.annotations.NullMarked;
