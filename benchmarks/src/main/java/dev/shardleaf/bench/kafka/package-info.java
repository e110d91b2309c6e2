/** Shardleaf's stores for Kafka Streams, beside Kafka's own. The runs are in {@code peers.kafka}, since they need Kafka. */
@NullMarked
package dev.shardleaf.bench.kafka;

import org.jspecify.annotations.NullMarked;
