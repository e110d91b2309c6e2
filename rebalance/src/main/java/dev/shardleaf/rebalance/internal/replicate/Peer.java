package dev.shardleaf.rebalance.internal.replicate;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.supply.Follower;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.transport.Multiplexer;
import dev.shardleaf.rebalance.internal.transport.Transport;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Another node, with its link, and the transfers that run over that in each direction. They end with the link. */
final class Peer {
    final InetSocketAddress address;

    /** Whether the latest assignment has it. Any other peer is forgotten once it cannot be reached. */
    boolean isMember;

    /** A link that is being dialled. */
    @Nullable
    PeerLink dialling;

    long dialAt;

    /** Why the last link ended, if that has been logged. */
    String trouble = "";

    private @Nullable PeerLink link;
    private @Nullable Demander demander;
    private @Nullable Follower follower;

    Peer(InetSocketAddress address) {
        this.address = address;
    }

    @Nullable
    PeerLink link() {
        return link;
    }

    boolean isUp() {
        return link != null;
    }

    void connect(PeerLink joined, Supplier supplier) {
        link = joined;
        trouble = "";
        joined.streams.acceptWith(stream -> {
            follower = supplier.accept(stream);
            return follower;
        });
    }

    void disconnect(Goodbye why) {
        PeerLink ended = requireNonNull(link);
        link = null;
        if (demander != null) {
            demander.close();
            demander = null;
        }
        ended.streams.disconnected(why.reason());
        if (follower != null) {
            follower.endSession(why);
            follower = null;
        }
    }

    /** Returns whether the peer follows a partition of this node's, and has confirmed these stands. */
    boolean hasConfirmed(List<TransferTable> tables, int partition, List<Stand> stands) {
        for (int table = 0; table < tables.size(); table++) {
            if (follower == null
                    || !follower.hasApplied(
                            tables.get(table), partition, stands.get(table).position())) {
                return false;
            }
        }
        return true;
    }

    /** Returns the transfer from the peer, if one is running. */
    @Nullable
    Demander demander() {
        return demander == null || demander.completion().isDone() ? null : demander;
    }

    /** Returns the transfer from the peer, which must be up, and starts one if need be. */
    Demander demander(Function<Dialer, Demander> start) {
        Demander running = demander();
        if (running == null) {
            Multiplexer streams = requireNonNull(link).streams;
            running = start.apply(new Dialer() {
                @Override
                public Transport dial(ByteReceiver receiver) {
                    return streams.dial(receiver);
                }

                @Override
                public String name() {
                    return Peer.this.toString();
                }
            });
            demander = running;
        }
        return running;
    }

    @Override
    public String toString() {
        return address.getHostString() + ":" + address.getPort();
    }
}
