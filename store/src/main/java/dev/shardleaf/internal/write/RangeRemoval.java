package dev.shardleaf.internal.write;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.btree.internal.RangeRemover;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.ChangeReporter;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;

/** Removes a range of keys from a table's {@code OWNING} partitions. Other writers get in between two leaves. */
public final class RangeRemoval {
    private final RangeRemover remover = new RangeRemover();
    private final ChangeReporter reporter = new ChangeReporter();
    private final RowBuffer removals = new RowBuffer();
    private long removedRows;
    private long journalBytes;

    /** The time of the current step, or before every deadline if the partition has none. */
    private long now;

    private RangeRemoval() {}

    /** Returns the number of rows removed, less the expired ones. */
    public static long run(RawTable table, KeyRange range) {
        RangeRemoval removal = new RangeRemoval();
        try {
            removal.removeFrom(table, range);
        } catch (ShardleafException e) {
            table.acknowledgeDespite(e);
            throw e;
        }
        table.journal().acknowledge();
        return removal.removedRows;
    }

    private void removeFrom(RawTable table, KeyRange range) {
        if (table.order() == KeyOrder.HASH) { // Its only range is all of it.
            removedRows = table.clearPartitions(LocalPartition::liveSize);
            return;
        }
        table.journal().pace();
        table.paceForListeners();
        table.enterWrite();
        try {
            table.checkOpen();
            for (LocalPartition partition : table.usedPartitions()) {
                removeFrom(partition, range.copy(false));
            }
        } finally {
            table.leaveWrite();
        }
    }

    /** Pins for one leaf at a time, so that a supplier who needs the partition does not wait for the whole range. */
    private void removeFrom(LocalPartition partition, KeyRange range) {
        for (boolean begun = false; !range.isEmpty(); begun = true) {
            boolean hasDeadlines = partition.holding().data().reader.hasDeadlines();
            now = hasDeadlines ? partition.table().expiry().now() : Long.MIN_VALUE;
            partition.locks.pin();
            boolean inTurn = partition.locks.takeTurnIfOrdered();
            try {
                PartitionState state = partition.state();
                if (state != PartitionState.OWNING) {
                    if (begun && state != PartitionState.EVICTED) {
                        throw partition.refusal("became " + state + " while a range was being removed from it."
                                + " Remove the range again on the node that owns it.");
                    }
                    return;
                }
                removeFromLeaf(partition, range);
            } finally {
                partition.table().journal().unreserve(journalBytes);
                journalBytes = 0;
                if (inTurn) {
                    partition.locks.endTurn();
                }
                partition.locks.unpin();
            }
        }
    }

    private void removeFromLeaf(LocalPartition partition, KeyRange range) {
        PartitionData data = partition.holding().data();
        int count = remover.step(
                (Tree) data.index,
                range,
                bytes -> reserveJournal(partition.table(), bytes),
                data.generation::beforeRemoval);
        partition.countChanges(count);
        if (partition.isJournaled() && count > 0) {
            record(partition, count);
        }
        int expiredRows = 0;
        for (int i = 0; i < count; i++) {
            boolean expired = data.reader.deadline(remover.removedLink(i)) <= now;
            expiredRows += expired ? 1 : 0;
            reporter.saveBefore(partition, remover.removedLink(i));
            reporter.report(partition, Link.NONE, expired ? Change.Cause.EXPIRED : Change.Cause.REMOVED);
            data.heap.remove(remover.removedLink(i));
        }
        partition.table().meters().add(Count.EXPIRATIONS, expiredRows);
        removedRows += count - expiredRows;
    }

    private void reserveJournal(RawTable table, long rowBytes) {
        long bytes = table.journalBytes(rowBytes, 1);
        table.journal().reserveAtOnce(bytes, true);
        journalBytes = bytes;
    }

    private void record(LocalPartition partition, int count) {
        try {
            removals.clear();
            for (int i = 0; i < count; i++) {
                partition.holding().data().reader.readKey(remover.removedLink(i), removals);
            }
            partition.journal().changed(removals, partition.position());
        } catch (OutOfMemoryError e) {
            partition.journal().missed(e);
        }
    }
}
