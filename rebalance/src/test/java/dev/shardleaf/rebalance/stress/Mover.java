package dev.shardleaf.rebalance.stress;

import dev.shardleaf.DiskFullException;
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
        checkBackups(() -> {});
    }

    private void checkBackups(Runnable meanwhile) {
        if (move != null) {
            boolean hadEvicted = move.source.newEvictions() > 0;
            long evictions = move.source.evictions();
            if (catchUpWithTheModel(meanwhile)) {
                move.partitions.stream().filter(move.source::owns).forEach(partition -> {
                    move.target.checkPartition(partition, cluster.model);
                    cluster.tally.count(Tally.Event.BACKUP_CHECKED);
                    if (hadEvicted) {
                        cluster.tally.count(Tally.Event.BACKUP_CHECKED_AFTER_EVICTION);
                    }
                    if (move.source.evictions() > evictions) {
                        cluster.tally.count(Tally.Event.BACKUP_CHECKED_AFTER_EVICTION_IN_CATCH_UP);
                    }
                });
            }
        }
        checkFailure();
    }

    /**
     * Checks copies that have yet to hear of a write, and of the evictions that made room for it. A snapshot opens while they catch
     * up, for which a full source evicts again.
     */
    void writeAndCheckBackups(Client client) {
        start(client);
        Writes.batch(client);
        checkBackups(() -> move.source.store().snapshot().close());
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
                .forEach(partition -> other.administer(partition, Partition::drop));
    }

    /** Unseals what was not handed off. What the other side holds is dropped, or left for a later move to replace. */
    void tidyUpIfEnded() {
        if (move != null && move.hasEnded()) {
            move.close();
            move.partitions.stream().forEach(partition -> {
                Node owner = cluster.ownerOf(partition);
                owner.administer(partition, Partition::own);
                if (!keepsLeftovers) {
                    cluster.other(owner).administer(partition, Partition::drop);
                }
            });
            move = null;
        }
    }

    /**
     * Returns whether the copies have caught up, with neither node crashed. A full source may evict meanwhile, to store the old
     * versions that its snapshots need. The copies must then catch up with those evictions too, and the model must learn of them.
     */
    private boolean catchUpWithTheModel(Runnable meanwhile) {
        long evictions = move.source.evictions();
        boolean caughtUp = move.catchUp(meanwhile);
        while (caughtUp && move.source.evictions() > evictions) { // This ends, since no one adds rows.
            evictions = move.source.evictions();
            caughtUp = move.catchUp(() -> {});
        }
        if (!caughtUp || hasCrashed()) {
            return false;
        }
        cluster.noteHandoffs();
        cluster.forgetEvictedRows();
        return !hasCrashed();
    }

    private boolean hasCrashed() {
        return move.source.hasCrashed() || move.target.hasCrashed();
    }

    /** Of the supplier's failure, only the message crosses the network. */
    private static boolean isFullDisk(Throwable failure) {
        return failure.getCause() instanceof DiskFullException
                || failure.getMessage().matches("Gave up on supplier .*: The disk .*has no room.*");
    }

    /** Only a full store or disk, or a network that loses too much, may end a move. */
    private void checkFailure() {
        Throwable failure = move == null ? null : move.failure();
        if (failure != null
                && !move.source.hasCrashed()
                && !(cluster.setup.tight() && failure.getCause() instanceof StoreFullException)
                && !(move.metShortDisk() && isFullDisk(failure))
                && !failure.getMessage().matches(LOSSY_NETWORK)) {
            throw new AssertionError("A move failed.", failure);
        }
    }
}
