/** Measures a store that evicts: its hit ratios, and its memory over time. */
@NullMarked
package dev.shardleaf.bench.cache;

import org.jspecify.annotations.NullMarked;
