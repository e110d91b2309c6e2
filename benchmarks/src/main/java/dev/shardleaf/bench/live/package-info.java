/** What a transfer and the supplier's own readers and writers cost each other. */
@NullMarked
package dev.shardleaf.bench.live;

import org.jspecify.annotations.NullMarked;
