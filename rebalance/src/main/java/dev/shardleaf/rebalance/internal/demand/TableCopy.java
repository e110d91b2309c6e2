package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.RunningDigest;
import dev.shardleaf.internal.transfer.TransferTable;

/** One partition of one table, as a transfer receives it. */
final class TableCopy {
    final TransferTable table;
    final int partition;
    final Intake intake;
    final RunningDigest digest;

    /** The source's position at the last section that was applied. */
    long position;

    /** The position at which this transfer last had a complete copy, or -1. */
    long completePosition = -1;

    /** The id of the store that supplied that copy, or 0. */
    long followedStore;

    /** The id of a different store that the same supplier has since come back with, or 0. */
    long successorStore;

    TableCopy(TransferTable table, int partition, Intake intake, RunningDigest digest) {
        this.table = table;
        this.partition = partition;
        this.intake = intake;
        this.digest = digest;
    }

    /** Returns how many rows the copy has. */
    long size() {
        return intake.size();
    }
}
