package dev.shardleaf.rebalance.internal.replicate;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Comparator;

/** An order of nodes that is the same on every node. */
public final class NodeOrder {
    public static final Comparator<InetSocketAddress> BY_ADDRESS = Comparator.<InetSocketAddress, byte[]>comparing(
                    address -> address.getAddress().getAddress(), Arrays::compare)
            .thenComparingInt(InetSocketAddress::getPort);

    private NodeOrder() {}
}
