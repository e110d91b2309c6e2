/**
 * Changes rows. {@code PartitionWriter} has the steps of a write, and is the place to start. A caller's batch comes to it through a
 * {@code WriteScope}, and a commit through an {@code AtomicWrite}. It asks a {@code RoomSource} for pages and tells a {@code Journal}
 * what changed, and so knows neither eviction nor files.
 */
@NullMarked
package dev.shardleaf.internal.write;

import org.jspecify.annotations.NullMarked;
