/** A word count on two processes and a broker, all on loopback. {@link dev.shardleaf.kafka.example.WordCount} is the part to copy. */
package dev.shardleaf.kafka.example;
