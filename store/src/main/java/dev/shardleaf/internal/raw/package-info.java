/**
 * Tables and partitions as bytes, and the read and write paths through them. Knows no codec.
 *
 * <p>Lock order: the store's write gate, partitions' pins by table and number, one partition's turn, the index, data
 * pages. Readers pass the read gate and take nothing else.
 */
@NullMarked
package dev.shardleaf.internal.raw;

import org.jspecify.annotations.NullMarked;
