/** Adapters for the peers, each at its best settings. Only the {@code peers} profile compiles them. */
@NullMarked
package dev.shardleaf.bench.peers;

import org.jspecify.annotations.NullMarked;
