/** What writers who load at once cost in space and time, with each cure switched off and on. */
@NullMarked
package dev.shardleaf.bench.loads;

import org.jspecify.annotations.NullMarked;
