/** Shardleaf inside Infinispan, beside its file store and its off-heap container. */
@NullMarked
package dev.shardleaf.bench.infinispan;

import org.jspecify.annotations.NullMarked;
