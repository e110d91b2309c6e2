package dev.shardleaf.internal.write;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Arrays;

/** A sorted batch cut into each partition's share, with those partitions pinned. Reusable, for one thread at a time. */
final class Shares {
    private LocalPartition[] partitions = new LocalPartition[1];
    private int[] ends = new int[1];
    private int size;
    private int pinned;

    /**
     * Pins the partitions in the order of their numbers, so that batches cannot deadlock, and checks their states. Call
     * {@link #unpin} even if this throws.
     *
     * @param blind whether the batch only puts and removes, and so does not depend on what a partition holds
     */
    void pin(RawTable table, SortedRows sorted, int[] partitionNumbers, boolean blind) {
        cut(table, sorted, partitionNumbers);
        while (pinned < size) {
            partitions[pinned++].locks.pin();
        }
        RowList rows = sorted.distinct();
        table.checkOpen();
        for (int share = 0; share < size; share++) {
            LocalPartition partition = partitions[share];
            PartitionState state = partition.state();
            if (state != PartitionState.OWNING
                    && !(blind && partition.takesBlindWrites(rows, from(share), to(share)))) {
                throw table.refusal(partition.number(), state, blind ? "written" : "updated");
            }
        }
    }

    /** Finds the shares, and pins nothing. */
    void cut(RawTable table, SortedRows sorted, int[] partitionNumbers) {
        int rows = sorted.distinct().size();
        size = 0;
        for (int from = 0, to; from < rows; from = to) {
            int number = partitionNumbers[sorted.position(from, 0)];
            to = table.partitionCount() == 1 ? rows : from + 1;
            while (to < rows && partitionNumbers[sorted.position(to, 0)] == number) {
                to++;
            }
            add(table.partition(number), to);
        }
    }

    boolean haveDeadlines() {
        for (int share = 0; share < size; share++) {
            if (partitions[share].holding().data().reader.hasDeadlines()) {
                return true;
            }
        }
        return false;
    }

    void unpin() {
        while (pinned > 0) {
            partitions[--pinned].locks.unpin();
        }
        size = 0;
    }

    int size() {
        return size;
    }

    long heapBytes() {
        return (long) (Long.BYTES + Integer.BYTES) * ends.length;
    }

    LocalPartition partition(int share) {
        return partitions[share];
    }

    int from(int share) {
        return share == 0 ? 0 : ends[share - 1];
    }

    int to(int share) {
        return ends[share];
    }

    private void add(LocalPartition partition, int end) {
        if (size == partitions.length) {
            ends = Arrays.copyOf(ends, 2 * size);
            partitions = Arrays.copyOf(partitions, 2 * size);
        }
        partitions[size] = partition;
        ends[size++] = end;
    }
}
