/** The building blocks that a free list and an index share: memory to take pages from, and batches of rows. */
@NullMarked
package dev.shardleaf.core;

import org.jspecify.annotations.NullMarked;
