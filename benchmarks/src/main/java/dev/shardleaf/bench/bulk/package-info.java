/** Batches, a sorted load and full scans, beside the peers. */
@NullMarked
package dev.shardleaf.bench.bulk;

import org.jspecify.annotations.NullMarked;
