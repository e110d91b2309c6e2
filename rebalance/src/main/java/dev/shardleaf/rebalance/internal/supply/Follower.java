package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.transport.ByteReceiver;
import dev.shardleaf.rebalance.internal.wire.Goodbye;

/** The supplier's end of one connection, and what its demander has confirmed. */
public interface Follower extends ByteReceiver {
    /** Returns whether the demander has all of the partition up to a position, and still follows it. */
    boolean hasApplied(TransferTable table, int partition, long position);

    /** Ends the session, which would otherwise wait to be resumed. */
    void endSession(Goodbye why);
}
