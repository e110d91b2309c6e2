/** A whole rebalance between two JVMs on loopback, beside Apache Ignite's. */
@NullMarked
package dev.shardleaf.bench.rebalance;

import org.jspecify.annotations.NullMarked;
