package dev.shardleaf.rebalance.example;

import dev.shardleaf.rebalance.Assignment;
import dev.shardleaf.rebalance.Replicator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jgroups.util.ExtendedUUID;
import org.jgroups.util.Util;

/** Turns the views of JGroups into the assignments of a {@link Replicator}. */
final class ClusterNode implements Receiver {
    static final int COPIES = 2;

    /** Of four nodes. Both sides of a split have views, and only one can have this many. */
    private static final int MAJORITY = 3;

    private static final String PORT = "port";

    private final JChannel channel;
    private final Replicator replicator;

    ClusterNode(JChannel channel, Replicator replicator) {
        this.channel = channel;
        this.replicator = replicator;
    }

    /** Joins under a JGroups address that carries the replicator's port. */
    void join(String cluster) throws Exception {
        byte[] port = Util.stringToBytes(Integer.toString(replicator.address().getPort()));
        channel.addAddressGenerator(() -> ExtendedUUID.randomUUID().put(PORT, port));
        channel.setReceiver(this).connect(cluster);
    }

    @Override
    public void viewAccepted(View view) {
        assign(view.getViewId().getId(), replicatorsOf(view));
    }

    /** Hands every copy over. JGroups sends a leaver no view, so it works out the one that the others get. */
    void leave() {
        View last = channel.getView();
        channel.disconnect();
        Set<InetSocketAddress> others = replicatorsOf(last);
        others.remove(replicator.address());
        assign(last.getViewId().getId() + 1, others);
        replicator.settled().orTimeout(20, TimeUnit.SECONDS).join();
    }

    private void assign(long number, Set<InetSocketAddress> members) {
        if (members.size() >= MAJORITY) {
            replicator.assign(Assignment.rendezvous(number, members, COPIES));
        }
    }

    private static Set<InetSocketAddress> replicatorsOf(View view) {
        return view.getMembers().stream().map(ClusterNode::replicatorOf).collect(Collectors.toCollection(HashSet::new));
    }

    private static InetSocketAddress replicatorOf(Address member) {
        String port = Util.bytesToString(((ExtendedUUID) member).get(PORT));
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    }
}
