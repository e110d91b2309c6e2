/**
 * Key-value stores for Kafka Streams, off the heap and under one memory cap. Start at {@link
 * dev.shardleaf.kafka.ShardleafStores}.
 *
 * <p>Uses Shardleaf's public API alone. An instance has one Shardleaf store, with a table for each state store of each
 * task. A persistent store also has a log in its task's directory, because Kafka wipes and moves state by that directory,
 * and wants rows that match a committed offset; a Shardleaf directory would hold all tasks, and their latest rows.
 *
 * <p>Each state store's monitor guards its table, its iterators and its log. Lock order: that monitor, then the shared memory's.
 */
@NullMarked
package dev.shardleaf.kafka;

import org.jspecify.annotations.NullMarked;
