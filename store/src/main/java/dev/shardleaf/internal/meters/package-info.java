/**
 * The counters that reads, writes and transfers update as they go, for each table and for the store. The {@code stats}
 * package shows them.
 */
@NullMarked
package dev.shardleaf.internal.meters;

import org.jspecify.annotations.NullMarked;
