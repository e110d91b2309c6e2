/** What a backup that has missed writes needs to catch up, beside a full copy. */
@NullMarked
package dev.shardleaf.bench.resync;

import org.jspecify.annotations.NullMarked;
