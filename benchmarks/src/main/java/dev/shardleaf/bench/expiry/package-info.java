/** What deadlines and a listener cost, beside the same table without them. */
@NullMarked
package dev.shardleaf.bench.expiry;

import org.jspecify.annotations.NullMarked;
