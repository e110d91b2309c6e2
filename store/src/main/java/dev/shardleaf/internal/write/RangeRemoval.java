package dev.shardleaf.internal.write;

import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.btree.internal.RangeRemover;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;
import java.util.List;

/**
 * Removes a range of keys from a table's {@code OWNING} partitions. The tree cuts out a leaf's entries at once, with no search for each key,
 * and the {@link PartitionWriter} then settles and records them. Other writers get in between two leaves.
 */
public final class RangeRemoval {
    private final RangeRemover remover = new RangeRemover();
    private final PartitionWriter writer = new PartitionWriter();
    private final Detour fence = new Detour();
    private final RowBuffer keys = new RowBuffer();
    private final RawTable table;
    private long removedRows;
    private long journalBytes;

    private RangeRemoval(RawTable table) {
        this.table = table;
    }

    /** Returns the number of rows removed, less the expired ones. */
    public static long run(RawTable table, KeyRange range) {
        RangeRemoval removal = new RangeRemoval(table);
        try {
            removal.remove(range);
        } catch (ShardleafException e) {
            table.acknowledgeDespite(e);
            throw e;
        }
        table.journal().acknowledge();
        return removal.removedRows;
    }

    private void remove(KeyRange range) {
        if (table.order().isHashed()) { // Its only range is all of it.
            removedRows = table.clearPartitions(LocalPartition::liveSize);
            return;
        }
        table.journal().pace();
        table.paceForListeners();
        table.enterWrite();
        try {
            table.checkOpen();
            for (LocalPartition partition : table.usedPartitions(range)) {
                if (table.misses()
                        .overtakeIf(miss -> miss.partition == partition.number() && range.contains(miss.key, 0))) {
                    ExclusiveLock.runInsideGate(
                            List.of(partition),
                            () -> {}); // Waits for a loaded row that is on its way into an empty tree.
                }
                KeyRange rest = range.copy(false);
                for (boolean begun = false; !rest.isEmpty(); begun = true) {
                    pinAndRemoveLeaf(partition, rest, begun);
                    partition.locks.awaitNoFence();
                }
            }
        } finally {
            table.leaveWrite();
        }
    }

    /** Pins for one leaf at a time, so that a supplier who needs the partition does not wait for the whole range. */
    private void pinAndRemoveLeaf(LocalPartition partition, KeyRange range, boolean begun) {
        long now = partition.holding().data().reader.hasDeadlines()
                ? table.expiry().now()
                : Long.MIN_VALUE;
        partition.locks.pin();
        try {
            partition.locks.takeTurnIfOrdered();
            table.pool().writeGate().checkNotFailed();
            PartitionState state = partition.state();
            if (state == PartitionState.OWNING) {
                removeLeaf(partition, range, now);
                table.pool().writeGate().checkNotFailed(); // What has not been recorded must not be acknowledged.
            } else if (begun && state != PartitionState.EVICTED) {
                throw partition.refusal("became " + state + " while a range was being removed from it."
                        + " Remove the range again on the node that owns it.");
            } else {
                range.exhaust();
            }
        } catch (Detour atFence) {
            // The leaf is as it was, and is tried again.
        } catch (Error e) {
            throw table.pool().stop(e);
        } finally {
            table.journal().unreserve(journalBytes);
            journalBytes = 0;
            partition.locks.endAnyTurn();
            partition.locks.unpin();
        }
    }

    private void removeLeaf(LocalPartition partition, KeyRange range, long now) {
        PartitionData data = partition.holding().data();
        int count = remover.step(
                (Tree) data.index, range, bytes -> admit(partition, bytes), data.generation::beforeRemoval);
        keys.clear();
        for (int row = 0; row < count && partition.isJournaled(); row++) {
            data.reader.readKey(remover.removedLink(row), keys);
        }
        writer.begin(keys, 0, count).enter(partition);
        for (int row = 0; row < count; row++) {
            long link = remover.removedLink(row);
            writer.entries.note(row, link, data.reader.deadline(link) <= now);
            writer.entries.settle(row, link, Link.NONE, true);
        }
        writer.entries.count();
        writer.record(partition, 0, count);
        removedRows += count - writer.entries.expiredRows;
    }

    private void admit(LocalPartition partition, long rowBytes) {
        if (partition.locks.fences() > 0) {
            throw fence;
        }
        long bytes = table.journalBytes(rowBytes, 1);
        table.journal().reserveAtOnce(bytes, true);
        journalBytes = bytes;
    }
}
