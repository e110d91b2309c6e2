/**
 * Every feature at once, against a sorted map.
 *
 * <p>A {@code Round} gives a {@code Cluster} of two nodes a few hundred random {@code Step}s. In each, a {@code Client} calls one
 * node, checks what it sees against the {@code Model}, and records there what it changed. Disks, network and clock are simulated, so a
 * seed decides when a node crashes, a disk fills up, a frame is lost or a row expires. {@code Unsynced} judges what a crash has kept.
 *
 * <p>{@code StressTest} runs rounds for a given time. {@code AllocationFailureTest} takes the same steps, and fails each of their page
 * allocations in turn.
 */
package dev.shardleaf.rebalance.stress;
