/** The hash index: against Chronicle Map, by slot size, and in bulk merges. */
@NullMarked
package dev.shardleaf.bench.hash;

import org.jspecify.annotations.NullMarked;
