/** The free list and the tree alone, beside Ignite's. */
@NullMarked
package dev.shardleaf.bench.blocks;

import org.jspecify.annotations.NullMarked;
