package dev.shardleaf.rebalance;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.rebalance.internal.replicate.NodeOrder;
import dev.shardleaf.rebalance.internal.replicate.Terms;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Says which nodes are to hold each partition: an owner and its backups. Every {@link Replicator} of a cluster is given
 * the same assignment. Immutable.
 */
public final class Assignment {
    /** The greatest number, 2<sup>44</sup> - 1. */
    public static final long MAX_NUMBER = Terms.MAX_NUMBER;

    private final long number;
    private final Set<InetSocketAddress> members;
    private final IntFunction<List<InetSocketAddress>> holders;

    private Assignment(
            long number, Collection<InetSocketAddress> members, IntFunction<List<InetSocketAddress>> holders) {
        if (number < 0 || number > MAX_NUMBER) {
            throw new IllegalArgumentException(
                    "The assignment's number is " + number + ", and must be from 0 to 2^44 - 1.");
        }
        if (members.isEmpty()) {
            throw new IllegalArgumentException("An assignment needs at least one member.");
        }
        members.forEach(Arguments::reachable);
        this.number = number;
        this.members = Collections.unmodifiableSet(new LinkedHashSet<>(
                members.stream().sorted(NodeOrder.BY_ADDRESS).toList()));
        this.holders = holders;
    }

    /**
     * Spreads the partitions by rendezvous hashing, so that when a member joins or leaves, only that member's copies
     * move.
     *
     * @param number greater than that of every earlier assignment, such as the id of a membership view or a revision
     * @param members the replicators' addresses, in any order
     * @param copies how many nodes hold each partition, including the owner, so 2 means one backup. If there are fewer
     *     members, each holds every partition.
     */
    public static Assignment rendezvous(long number, Collection<InetSocketAddress> members, int copies) {
        Arguments.positive("The number of copies", copies);
        Set<InetSocketAddress> nodes = Set.copyOf(members);
        return new Assignment(
                number,
                nodes,
                partition -> nodes.stream()
                        .map(node -> Map.entry(weightOf(node, partition), node))
                        .sorted(Map.Entry.<Long, InetSocketAddress>comparingByKey()
                                .thenComparing(Map.Entry::getValue, NodeOrder.BY_ADDRESS))
                        .limit(copies)
                        .map(Map.Entry::getValue)
                        .toList());
    }

    /**
     * Places the partitions by a rule of your own.
     *
     * @param members every node that may have a copy, also one that is to give its copies up
     * @param holders gives a partition's owner and then its backups, the same on every node
     */
    public static Assignment of(
            long number, Collection<InetSocketAddress> members, IntFunction<List<InetSocketAddress>> holders) {
        return new Assignment(number, members, requireNonNull(holders, "holders"));
    }

    /** Returns the number. An assignment with a greater one takes its place. */
    public long number() {
        return number;
    }

    /** Returns the nodes. A partition gets a new owner only once all of them have answered. */
    public Set<InetSocketAddress> members() {
        return members;
    }

    /**
     * Returns a partition's owner, and then its backups.
     *
     * @throws IllegalArgumentException if a rule of your own names no node, one twice, or one that is no member
     */
    public List<InetSocketAddress> holders(int partition) {
        List<InetSocketAddress> nodes = List.copyOf(holders.apply(partition));
        if (nodes.isEmpty() || !members.containsAll(nodes) || Set.copyOf(nodes).size() < nodes.size()) {
            throw new IllegalArgumentException("Partition %d is assigned to %s. Give it one or more different members."
                    .formatted(partition, nodes));
        }
        return nodes;
    }

    private static long weightOf(InetSocketAddress node, int partition) {
        byte[] host = node.getAddress().getAddress();
        return Hashing.hash(host, 0, host.length, (long) partition << Integer.SIZE | node.getPort());
    }

    @Override
    public String toString() {
        return "assignment " + number + " to " + members;
    }
}
