/** A replicated cluster of four processes. {@code ClusterNode} is all that joins JGroups to Shardleaf, and {@code Drill} runs it. */
package dev.shardleaf.rebalance.example;
