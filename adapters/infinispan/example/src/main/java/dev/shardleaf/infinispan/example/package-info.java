/** A cluster of three processes that keep their entries in Shardleaf. {@code Failover} runs it. */
package dev.shardleaf.infinispan.example;
