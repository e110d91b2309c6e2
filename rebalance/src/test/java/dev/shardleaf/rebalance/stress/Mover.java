package dev.shardleaf.rebalance.stress;

import dev.shardleaf.Partition;
import dev.shardleaf.StoreFullException;
import java.util.BitSet;
import java.util.stream.IntStream;

/** Moves partitions between the nodes as a host would, one {@link Move} at a time. Only {@link #pump} is thread-safe. */
final class Mover {
    private static final String LOSSY_NETWORK =
            ".*times in vain.*|Gave up .*(silent|cut|checksum|came after|never came|not Shardleaf|newer connection).*";

    private final Cluster cluster;
    private Move move;
    private boolean keepsLeftovers;

    Mover(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Starts to copy some of the client's partitions to the other node, unless a move is under way. */
    void start(Client client) {
        BitSet partitions = new BitSet();
        IntStream.range(0, cluster.setup.partitions())
                .filter(partition ->
                        client.node.owns(partition) && (partitions.isEmpty() || client.random.nextBoolean()))
                .forEach(partitions::set);
        if (move == null && !partitions.isEmpty()) {
            move = new Move(cluster.setup, client.node, cluster.other(client.node), partitions, client.random.split());
            keepsLeftovers = client.random.nextBoolean();
        }
    }

    synchronized void pump(Client client) {
        double faultRate = client.random.nextInt(4) == 0 ? 0.05 : 0;
        for (int pumps = client.random.nextInt(8); move != null && pumps >= 0; pumps--) {
            move.pump(faultRate);
            checkFailure();
        }
    }

    /** Lets the copies catch up, and compares them with the model. */
    void checkBackups() {
        if (move != null && catchUpWithTheModel() && !move.source.hasCrashed() && !move.target.hasCrashed()) {
            move.partitions.stream().filter(move.source::owns).forEach(partition -> {
                move.target.checkPartition(partition, cluster.model);
                cluster.tally.count(Tally.Event.BACKUP_CHECKED);
            });
        }
        checkFailure();
    }

    void handOff() {
        if (move != null) {
            move.handOff();
        }
    }

    void cancel() {
        if (move != null) {
            move.close();
        }
    }

    /** A backup may have writes that the crash of its source has lost, so a host that goes on with that source drops it. */
    void dropCopiesOf(Node recovered) {
        Node other = cluster.other(recovered);
        IntStream.range(0, cluster.setup.partitions())
                .filter(partition ->
                        !other.owns(partition) && cluster.ownerOf(partition).equals(recovered))
                .forEach(partition -> other.partitions(partition).forEach(Partition::drop));
    }

    /** Unseals what was not handed off. What the other side holds is dropped, or left for a later move to replace. */
    void tidyUpIfEnded() {
        if (move != null && move.hasEnded()) {
            move.close();
            move.partitions.stream().forEach(partition -> {
                Node owner = cluster.ownerOf(partition);
                owner.partitions(partition).forEach(Partition::own);
                if (!keepsLeftovers) {
                    cluster.other(owner).partitions(partition).forEach(Partition::drop);
                }
            });
            move = null;
        }
    }

    /**
     * Returns whether the copies have caught up, and the model still holds. A full source may evict meanwhile, to store the old
     * versions that its snapshots need, and the model learns of that only after the step.
     */
    private boolean catchUpWithTheModel() {
        long evictions = move.source.evictions();
        return move.catchUp() && move.source.evictions() == evictions;
    }

    /** Only a full store, or a network that loses too much, may end a move. */
    private void checkFailure() {
        Throwable failure = move == null ? null : move.failure();
        if (failure != null
                && !move.source.hasCrashed()
                && !(cluster.setup.tight() && failure.getCause() instanceof StoreFullException)
                && !failure.getMessage().matches(LOSSY_NETWORK)) {
            throw new AssertionError("A move failed.", failure);
        }
    }
}
