package dev.shardleaf.internal.transfer;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.List;

/** The outlets of one partition number in every table of a transfer, which are sealed together. One thread at a time. */
public final class OutletGroup {
    private final Outlet[] outlets;
    private final List<LocalPartition> partitions;

    public OutletGroup(List<TransferTable> tables, int partition, ChangeSink sink, CopyCursor.Scratch scratch) {
        partitions = TransferTable.partitionsOf(tables, partition);
        outlets = new Outlet[tables.size()];
        for (int table = 0; table < outlets.length; table++) {
            outlets[table] = new Outlet(table, partitions.get(table), sink, scratch);
        }
    }

    public Outlet outlet(int table) {
        return outlets[table];
    }

    /** Returns about how long the partitions' rows are. */
    public long rowBytes() {
        long bytes = 0;
        for (Outlet outlet : outlets) {
            bytes += outlet.rowBytes();
        }
        return bytes;
    }

    /** Runs the action while no writer is in any of the partitions. */
    public void exclusively(Runnable action) {
        ExclusiveLock.run(partitions, action);
    }

    /** Makes every partition {@code RENTING} or none, durably, and tells the sink of them and their whole digests. */
    public void seal(long transferId, List<RunningSummary<Digest>> digests) {
        ExclusiveLock.runDurably(partitions, () -> {
            for (Outlet outlet : outlets) {
                outlet.partition.checkSealable(transferId);
            }
            if (!digests.stream().allMatch(RunningSummary::isTrue)) {
                throw outlets[0].partition.refusal("was not handed off, because its digest has missed a change.");
            }
            for (int table = 0; table < outlets.length; table++) {
                outlets[table].seal(transferId, digests.get(table).get().value());
            }
        });
    }

    /** Takes back those of this transfer's seals that are still in place. */
    public void unseal(long transferId) {
        ExclusiveLock.runDurably(partitions, () -> {
            for (Outlet outlet : outlets) {
                outlet.unseal(transferId);
            }
        });
    }

    /** Returns whether every partition still has this transfer's seal, or has been dropped. */
    public boolean staysSealed(long transferId) {
        for (Outlet outlet : outlets) {
            if (!outlet.partition.isSealedFor(transferId) && outlet.partition.state() != PartitionState.EVICTED) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether any partition has gone while it was watched. The sink has been told. */
    public boolean hasLostAny() {
        for (Outlet outlet : outlets) {
            if (outlet.isClosed()) {
                return true;
            }
        }
        return false;
    }

    /** Stops watching. A sealed partition stays sealed, because the demander may own it by now. */
    public void close() {
        for (Outlet outlet : outlets) {
            outlet.close();
        }
    }
}
