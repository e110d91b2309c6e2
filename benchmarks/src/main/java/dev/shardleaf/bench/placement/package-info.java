/** Shows what goes wrong when rows, write state and garbage are left to themselves, beside what the store does. */
@NullMarked
package dev.shardleaf.bench.placement;

import org.jspecify.annotations.NullMarked;
