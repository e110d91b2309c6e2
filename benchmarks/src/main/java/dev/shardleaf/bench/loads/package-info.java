/** What writers who load at once cost in space. */
@NullMarked
package dev.shardleaf.bench.loads;

import org.jspecify.annotations.NullMarked;
