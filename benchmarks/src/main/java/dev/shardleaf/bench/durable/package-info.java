/** Measures a store in a directory, on a real disk. */
@NullMarked
package dev.shardleaf.bench.durable;

import org.jspecify.annotations.NullMarked;
