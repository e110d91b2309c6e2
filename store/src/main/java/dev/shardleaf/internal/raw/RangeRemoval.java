package dev.shardleaf.internal.raw;

import dev.shardleaf.PartitionState;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.btree.internal.RangeRemover;
import dev.shardleaf.core.internal.Link;

/** Removes a range of keys from a table's {@code OWNING} partitions. Other writers get in between two leaves. */
public final class RangeRemoval {
    private final RangeRemover remover = new RangeRemover();
    private final ChangeReporter reporter = new ChangeReporter();
    private long removedRows;

    private RangeRemoval() {}

    /** Returns the number of rows removed. */
    public static long run(RawTable table, KeyRange range) {
        RangeRemoval removal = new RangeRemoval();
        table.enterWrite();
        try {
            table.checkOpen();
            for (LocalPartition partition : table.usedPartitions()) {
                removal.removeFrom(partition, range.copy(false));
            }
        } finally {
            table.leaveWrite();
        }
        return removal.removedRows;
    }

    private void removeFrom(LocalPartition partition, KeyRange range) {
        partition.pin();
        try {
            while (partition.state() == PartitionState.OWNING && !range.isEmpty()) {
                boolean inTurn = partition.takeTurnIfOrdered();
                try {
                    removeFromLeaf(partition, range);
                } finally {
                    if (inTurn) {
                        partition.endTurn();
                    }
                }
            }
        } finally {
            partition.unpin();
        }
    }

    private void removeFromLeaf(LocalPartition partition, KeyRange range) {
        PartitionData data = partition.holding().data();
        int count = remover.step(data.tree, range);
        for (int i = 0; i < count; i++) {
            reporter.saveBefore(partition, remover.removedLink(i));
            reporter.report(partition, Link.NONE);
            data.heap.remove(remover.removedLink(i));
        }
        partition.countChanges(count);
        removedRows += count;
    }
}
