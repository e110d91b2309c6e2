package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.Indexes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import java.util.Arrays;

/**
 * One table's rows, sorted by partition and key with each key once, and cut into a <i>section</i> for each partition. Reusable, for one
 * thread at a time.
 */
public final class SortedBatch implements Indexes {
    private static final RowBuffer NO_ROWS = new RowBuffer();

    private final SortedRows sorted = new SortedRows();
    private RowBuffer unsorted = NO_ROWS;
    private int[] partitionNumbers = {};
    private LocalPartition[] partitions = new LocalPartition[1];
    private int[] ends = new int[1];
    private int sections;
    private int pinned;
    private int lastFound;

    @SuppressWarnings("NullAway.Init") // Set by each sort.
    private RawTable table;

    public void sort(RawTable target, RowBuffer batch) {
        table = target;
        unsorted = batch;
        sections = 0;
        lastFound = 0;
        if (partitionNumbers.length < batch.size()) {
            partitionNumbers = new int[Math.max(batch.size(), 2 * partitionNumbers.length)];
        }
        table.placer().partitionsOf(batch, partitionNumbers);
        sorted.sort(batch, partitionNumbers, table.order());
        int keys = rows().size();
        for (int from = 0, to; from < keys; from = to) {
            int number = partitionNumbers[sorted.position(from, 0)];
            to = table.partitionCount() == 1 ? keys : from + 1;
            while (to < keys && partitionNumbers[sorted.position(to, 0)] == number) {
                to++;
            }
            addSection(table.partition(number), to);
        }
    }

    public RawTable table() {
        return table;
    }

    /** Returns the last row of each key, in order. */
    public RowList rows() {
        return sorted.distinct();
    }

    /** Returns the rows as they were given. */
    public RowBuffer unsorted() {
        return unsorted;
    }

    /** Leads from a sorted row to those that were given for its key. */
    public SortedRows order() {
        return sorted;
    }

    public int sections() {
        return sections;
    }

    public LocalPartition partition(int section) {
        return partitions[section];
    }

    public int from(int section) {
        return section == 0 ? 0 : ends[section - 1];
    }

    public int to(int section) {
        return ends[section];
    }

    /** Returns the most that the rows take in the journal. */
    public long journalBytes() {
        long bytes = table.journalBytes(unsorted.bytes(), sections);
        for (int section = 0; section < sections; section++) {
            bytes += partitions[section].journal().unrecordedBytes();
        }
        return bytes;
    }

    public boolean onlyRemoves() {
        return unsorted.areRemovals(0, unsorted.size());
    }

    /** Pins the partitions in the order of their numbers, so that batches cannot deadlock. Call {@link #unpin} even if this throws. */
    public void pin() {
        for (; pinned < sections; pinned++) {
            partitions[pinned].locks.pin();
        }
    }

    public void unpin() {
        while (pinned > 0) {
            partitions[--pinned].locks.unpin();
        }
    }

    @Override
    public Index indexOf(int row) {
        return partitions[sectionOf(row)].holding().data().index;
    }

    @Override
    public int endOfIndex(int row) {
        return ends[sectionOf(row)];
    }

    public long heapBytes() {
        return sorted.heapBytes()
                + (long) Integer.BYTES * partitionNumbers.length
                + (long) (Long.BYTES + Integer.BYTES) * ends.length;
    }

    /** Lets go of the rows. */
    public void clear() {
        unsorted = NO_ROWS;
        sorted.clear();
    }

    /** Rows are asked about nearly in order, so this steps from the last answer. */
    private int sectionOf(int row) {
        while (row >= ends[lastFound]) {
            lastFound++;
        }
        while (row < from(lastFound)) {
            lastFound--;
        }
        return lastFound;
    }

    private void addSection(LocalPartition partition, int end) {
        if (sections == partitions.length) {
            ends = Arrays.copyOf(ends, 2 * sections);
            partitions = Arrays.copyOf(partitions, 2 * sections);
        }
        partitions[sections] = partition;
        ends[sections++] = end;
    }
}
