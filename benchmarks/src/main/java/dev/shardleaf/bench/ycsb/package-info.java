/** YCSB's core workloads. What needs YCSB's classes is with the peers. */
@NullMarked
package dev.shardleaf.bench.ycsb;

import org.jspecify.annotations.NullMarked;
