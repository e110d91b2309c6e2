/**
 * Shardleaf as a store of Infinispan. A cache is a table, a segment is a partition, and a lifespan is a deadline. Uses
 * Shardleaf's public API alone. Whatever may wait runs on Infinispan's blocking threads.
 */
@NullMarked
package dev.shardleaf.infinispan;

import org.jspecify.annotations.NullMarked;
