package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Arrays;

/**
 * One writer's batch of rows, with their ordinals, which it groups by partition. A <em>position</em> is a row's index
 * in the grouped order. Reusable, for one thread at a time.
 */
final class InputBatch {
    final RowBuffer rows = new RowBuffer();

    /** The rows in the order of their partitions. */
    final RowSelection grouped = new RowSelection();

    /** By position, the link of each row once it is stored. */
    long[] links = {};

    /** Working space for {@link TreeLoad#stage}, which leaves it empty. */
    final RowBuffer records = new RowBuffer();

    /** For each partition, the position after its last row. */
    final int[] ends;

    private final RawTable table;
    private long[] ordinals = {};
    private long[] hashes = {};
    private int[] partitions = {};

    /** By position, where the row stands in {@link #rows}. */
    private int[] order = {};

    /** Two words for each position: the hash and the ordinal. Side by side, they share a cache line. */
    private long[] placed = {};

    InputBatch(RawTable table) {
        this.table = table;
        this.ends = new int[table.partitionCount()];
    }

    /** Gives the last row its ordinal. */
    void number(long ordinal) {
        if (rows.size() > ordinals.length) {
            ordinals = Arrays.copyOf(ordinals, Math.max(16, 2 * ordinals.length));
        }
        ordinals[rows.size() - 1] = ordinal;
    }

    /** Groups the rows by partition, with a counting sort. It may run a user's partitioner. */
    void group() {
        if (links.length < rows.size()) {
            links = new long[ordinals.length];
            hashes = new long[ordinals.length];
            partitions = new int[ordinals.length];
            order = new int[ordinals.length];
            placed = new long[2 * ordinals.length];
        }
        countPartitions();
        for (int partition = 0, start = 0; partition < ends.length; partition++) {
            int count = ends[partition];
            ends[partition] = start;
            start += count;
        }
        orderByPartition();
        grouped.select(rows, order, rows.size());
    }

    long ordinal(int position) {
        return placed[2 * position + 1];
    }

    /** Only a hash table's rows have one. */
    long hash(int position) {
        return placed[2 * position];
    }

    void clear(int keptBytes) {
        grouped.clear();
        rows.clearAndShrink(keptBytes);
    }

    private void countPartitions() {
        Arrays.fill(ends, 0);
        KeyOrder keyOrder = table.order();
        for (int row = 0; row < rows.size(); row++) {
            hashes[row] = keyOrder.isHashed() ? keyOrder.hashOf(rows, row) : 0;
            partitions[row] = table.partitionOf(rows, row);
            ends[partitions[row]]++;
        }
    }

    private void orderByPartition() {
        for (int row = 0; row < rows.size(); row++) {
            int position = ends[partitions[row]]++;
            placed[2 * position] = hashes[row];
            placed[2 * position + 1] = ordinals[row];
            order[position] = row;
        }
    }
}
