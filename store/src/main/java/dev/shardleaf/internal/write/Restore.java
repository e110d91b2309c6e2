package dev.shardleaf.internal.write;

import dev.shardleaf.PartitionState;
import dev.shardleaf.StorageException;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The write path of a recovery: puts and removes keys, and records nothing. Reusable, for one thread at a time. */
public final class Restore {
    private static final int SLICE_ROWS = 4096;
    private static final int SLICE_BYTES = 256 << 10;

    private final RowSelection slice = new RowSelection();
    private final Write write = new Write();

    /** Gives a partition that no one uses yet what its journal has of it. */
    public static void state(
            LocalPartition partition, PartitionState state, long position, long sealedFor, long idBound) {
        partition.usedIds().restore(idBound);
        partition.restore(state, position, sealedFor);
        PartitionData data = partition.holding().data();
        data.heap.setFillFactor(partition.table().definition().options().fillFactor());
        data.index.reserve(0);
        data.owner.returnSpares();
    }

    /** Frees what a partition's index can spare, once it has all its rows. */
    public static void pack(LocalPartition partition) {
        partition.locks.asWriter(data -> {
            data.index.reserve(0);
            data.index.newCompactor().pack();
        });
    }

    /** Sizes an empty partition's index for the rows that are to come in its order. */
    public static void expect(LocalPartition partition, long rows) {
        partition.locks.asWriter(data -> data.index.reserve(rows));
    }

    /** Applies rows in their order, which is fastest if they ascend. Other threads may apply other keys to a tree. */
    public void apply(LocalPartition partition, RowList rows, int from, int to) {
        RawTable table = partition.table();
        table.enterWrite();
        partition.locks.pin();
        try {
            for (int start = from, end; start < to; start = end) {
                end = beginSlice(table, rows, start, to);
                for (int row = 0; row < slice.size(); ) {
                    row = writeAscending(partition, row);
                }
            }
        } catch (OutOfPagesException e) {
            throw table.full(e);
        } finally {
            partition.locks.unpin();
            table.leaveWrite();
        }
    }

    /**
     * Applies ascending rows in as few pages as it can, whatever the fill factor: the longest are placed first, each in
     * the smallest hole that it fits. As a last resort it squeezes the indexes of all the partitions, which no other
     * thread may be using.
     */
    public void applyDensely(LocalPartition partition, RowList rows, int from, int to, List<LocalPartition> all) {
        write.mostlyNew = false;
        partition.locks.asWriter(data -> {
            data.heap.setFillFactor(1);
            for (int start = from, end; start < to; start = end) {
                end = beginSlice(partition.table(), rows, start, to);
                if (!tryLongestFirst(partition)) {
                    writeSingly(partition, data, () -> partition.table().pool().makeRoom(1) || squeeze(all));
                }
            }
        });
    }

    private boolean tryLongestFirst(LocalPartition partition) {
        int pageBytes = partition.table().pageBytes();
        try {
            // Each row is a group of its own. Only the remainder of a long one shares a page.
            write.createInGroups(
                    partition,
                    0,
                    slice.size(),
                    row -> (pageBytes - slice.rowBytes(row) % pageBytes) * SLICE_ROWS + row);
            write.writeShare(partition, 0, slice.size());
            return true;
        } catch (OutOfPagesException e) {
            return false;
        } finally {
            write.endShare(0, slice.size());
        }
    }

    private void writeSingly(LocalPartition partition, PartitionData data, BooleanSupplier makeRoom) {
        for (int row = 0; row < slice.size(); row++) {
            while (!write.isApplied(row)) {
                try {
                    write.write(partition, row, row + 1, null);
                } catch (OutOfPagesException e) {
                    data.index.reserve(0);
                    if (data.index.newCompactor().pack() == 0 && !makeRoom.getAsBoolean()) {
                        throw partition.table().full(e);
                    }
                }
            }
        }
    }

    private static boolean squeeze(List<LocalPartition> partitions) {
        return partitions.stream()
                .anyMatch(partition -> partition.holding().data().index.squeeze());
    }

    private int writeAscending(LocalPartition partition, int from) {
        int end = partition.table().order().endOfAscendingRun(slice, from, slice.size());
        write.mostlyNew |= partition.size() == 0;
        write.newKeys = 0;
        write.writeShare(partition, from, end);
        write.mostlyNew = 2 * write.newKeys >= end - from;
        return end;
    }

    /** Makes the next few rows the write's batch, which bounds its scratch, and returns where they end. */
    private int beginSlice(RawTable table, RowList rows, int from, int to) {
        slice.reset(rows);
        int maxKeyBytes = table.maxKeyBytes();
        int end = from;
        for (int bytes = 0; end < to && end - from < SLICE_ROWS && bytes < SLICE_BYTES; bytes += rows.rowBytes(end++)) {
            if (rows.keyLength(end) > maxKeyBytes) {
                String message =
                        "Table '%s' has a key of %,d bytes, and pages of %,d bytes allow %,d. Open the store with"
                                + " a larger pageSize, or with none to get the one that it had.";
                throw new StorageException(
                        message.formatted(table.name(), rows.keyLength(end), table.pageBytes(), maxKeyBytes), null);
            }
            slice.add(rows, end);
        }
        write.begin(slice, 0, slice.size());
        return end;
    }

    /** Guesses from the last rows whether the next are new, and so worth creating ahead. */
    private static final class Write extends EntryWrite {
        boolean mostlyNew;
        int newKeys;

        Write() {
            super(new IndexScratch());
        }

        @Override
        boolean createsAhead(int row, boolean looksAbsent) {
            return mostlyNew && !rows.isRemoval(row);
        }

        @Override
        public long decide(int row, long current) {
            newKeys += current == Link.NONE ? 1 : 0;
            return store(row, current, rows, row);
        }
    }
}
