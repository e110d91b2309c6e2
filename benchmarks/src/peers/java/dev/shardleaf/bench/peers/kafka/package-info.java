/** The JVMs of the {@code kafka} suite. */
@NullMarked
package dev.shardleaf.bench.peers.kafka;

import org.jspecify.annotations.NullMarked;
