package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.TransferTable;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A time in which this node owns a partition, and says which writes are replicated: those that as many backups have confirmed as were
 * assigned. Until the assigned ones are whole, other copies stand in for them.
 */
final class Tenure {
    private final Replica replica;
    private final List<TransferTable> tables;
    private final List<Peer> backups;
    private final List<Peer> holders;
    private final List<Stand> atPromotion;

    /** Where the partition stood when the assigned backups were first whole. From then on no other counts. */
    private @Nullable List<Stand> atLastStandIn;

    private boolean needsNoStandIn;

    Tenure(Replica replica, List<TransferTable> tables, List<Peer> backups, List<Peer> holders) {
        this.replica = replica;
        this.tables = tables;
        this.backups = backups;
        this.holders = holders;
        atPromotion = replica.copy.stands();
    }

    /** A later assignment may ask for more backups than this tenure has. */
    boolean isReplicated(List<Stand> stands, int leastBackups) {
        Collection<Peer> counted = atLastStandIn == null ? holders : backups;
        return countConfirmed(counted, stands) >= Math.max(leastBackups, backups.size());
    }

    /** Returns whether the assigned backups have every write that another copy has confirmed. */
    boolean needsNoStandIn() {
        return needsNoStandIn;
    }

    void review() {
        if (atLastStandIn == null && countConfirmed(backups, atPromotion) == backups.size()) {
            atLastStandIn = replica.copy.stands();
        }
        needsNoStandIn |= atLastStandIn != null && countConfirmed(backups, atLastStandIn) == backups.size();
    }

    private int countConfirmed(Collection<Peer> peers, List<Stand> stands) {
        int count = 0;
        for (Peer peer : peers) {
            count += peer.hasConfirmed(tables, replica.partition, stands) ? 1 : 0;
        }
        return count;
    }
}
