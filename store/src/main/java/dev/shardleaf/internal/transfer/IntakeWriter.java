package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.read.KeptRows;
import dev.shardleaf.internal.read.KeyReader;
import dev.shardleaf.internal.write.EntryWrite;
import dev.shardleaf.internal.write.Overwrite;
import dev.shardleaf.internal.write.Preload;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes an {@link Intake}'s rows down the write path, past the {@link LocalKeys}, and has the journal record them. Its callers have
 * the partition's turn, or keep its writers out.
 */
final class IntakeWriter {
    private final LocalPartition partition;
    private final LocalKeys localKeys;
    private final Preload preload;
    private final Overwrite overwrite;
    private boolean hasRefusedRows;
    private long rowsRolledBack;

    IntakeWriter(LocalPartition partition, LocalKeys localKeys, Preload preload, Overwrite overwrite) {
        this.partition = partition;
        this.localKeys = localKeys;
        this.preload = preload;
        this.overwrite = overwrite;
    }

    long rowsRolledBack() {
        return rowsRolledBack;
    }

    /** Returns whether an initializer has refused a row since {@link #forgetRefusals}. */
    boolean hasRefusedRows() {
        return hasRefusedRows;
    }

    void forgetRefusals() {
        hasRefusedRows = false;
    }

    /** See {@link Intake#preload}. */
    void preload(RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        write(preload, rows, from, to, filter(rows, initializer));
    }

    /** Applies puts and removals in their order. The journal gets them all at once, with the position that they have led to. */
    void applyInOrder(RowList rows, int from, int to, long newPosition) {
        long reached = partition.position();
        try {
            for (int start = from, end; start < to; start = end) {
                end = partition.table().order().endOfAscendingRun(rows, start, to);
                writeUnrecorded(overwrite, rows, start, end, filter(rows, null));
            }
            reached = newPosition;
        } finally {
            overwrite.record(partition, from, to, reached);
        }
    }

    /** Makes each key that the host wrote what it is in {@code source}. */
    void copyLocalWrites(PartitionData source) {
        localKeys.forEachRowIn(source, row -> write(overwrite, row, 0, 1, null));
    }

    /** Removes the host's lapsed rows, provided that their digests add up to this. */
    void removeLapsedRows(long wantedDigest) {
        PartitionData data = partition.holding().data();
        long[] digest = {0};
        localKeys.forEachLapsedRowIn(data, row -> digest[0] += Hashing.digestWithDeadline(row, 0));
        if (digest[0] == wantedDigest) {
            RowBuffer removal = new RowBuffer();
            localKeys.forEachLapsedRowIn(data, row -> {
                removal.clear();
                removal.addRemoval(row, 0);
                write(overwrite, removal, 0, 1, null);
            });
        }
    }

    /** Removes every row but the host's. No writer may have the partition pinned. */
    void removeSupplied() {
        if (partition.size() == 0) {
            return;
        }
        if (localKeys.isEmpty()) {
            partition.clearRows();
        } else {
            KeyReader.forEachSlice(
                    partition.holding().data().index,
                    keys -> write(overwrite, keys, 0, keys.size(), filter(keys, null)));
        }
    }

    /** Tells the journal of rows that the host wrote while it ignored the partition. */
    void recordRowsInPlace() {
        if (partition.isJournaled() && partition.size() > 0) {
            PartitionData data = partition.holding().data();
            new KeptRows().read(partition, data, rows -> partition.journal().changed(rows, partition.position()));
        }
    }

    private void write(EntryWrite write, RowList rows, int from, int to, @Nullable IntPredicate filter) {
        try {
            writeUnrecorded(write, rows, from, to, filter);
        } finally {
            write.record(partition, from, to, partition.position());
        }
    }

    private void writeUnrecorded(EntryWrite write, RowList rows, int from, int to, @Nullable IntPredicate filter) {
        write.begin(rows, from, to);
        write.admitting(filter);
        try {
            write.writeShare(partition, from, to);
        } catch (OutOfPagesException e) {
            throw partition.table().full(e);
        } finally {
            write.admitting(null); // The scratch outlives the host's initializer.
            rowsRolledBack += write.rolledBack();
        }
    }

    private @Nullable IntPredicate filter(RowList rows, @Nullable IntPredicate initializer) {
        return localKeys.isEmpty() && initializer == null ? null : row -> admits(rows, row, initializer);
    }

    private boolean admits(RowList rows, int row, @Nullable IntPredicate initializer) {
        if (localKeys.contains(rows, row)) {
            return false;
        }
        if (initializer == null) {
            return true;
        }
        try (var inside = Closures.enter()) {
            boolean admitted = initializer.test(row);
            hasRefusedRows |= !admitted;
            return admitted;
        }
    }
}
