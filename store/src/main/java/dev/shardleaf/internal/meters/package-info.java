/**
 * The counts that reads, writes and transfers keep as they go, for each table and for the store. {@code stats} shows them.
 */
@NullMarked
package dev.shardleaf.internal.meters;

import org.jspecify.annotations.NullMarked;
