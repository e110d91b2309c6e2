package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.read.KeptRows;
import dev.shardleaf.internal.read.KeyReader;
import dev.shardleaf.internal.write.Condition;
import dev.shardleaf.internal.write.PartitionWriter;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Stores what a supplier sends to one partition, past the {@link LocalKeys} that the host has written there. Its callers have the
 * partition's turn.
 */
final class Preloader {
    private final LocalPartition partition;
    private final LocalKeys localKeys;
    private final PartitionWriter writer;
    private final SortedSection section;
    private boolean hasRefusedRows;
    private long rowsRolledBack;

    /** The initializer has been asked about the rows before this one. */
    private int askedTo;

    Preloader(LocalPartition partition, LocalKeys localKeys, PartitionWriter writer, SortedSection section) {
        this.partition = partition;
        this.localKeys = localKeys;
        this.writer = writer;
        this.section = section;
    }

    /**
     * Stores a supply batch: puts that ascend if the table is a tree, whose keys are expected to be absent. A row's entry fails if its key has a row, if the host
     * has written the key, if the initializer refuses it or throws, or if no room can be made. Such a row is rolled back.
     */
    void preload(RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        KeyOrder order = partition.table().order();
        if (!order.isHashed()) {
            preloadAscending(rows, from, to, initializer);
            return;
        }
        try {
            RowList sorted = section.sort(rows, from, to, order);
            rowsRolledBack += to - from - sorted.size(); // A repeat fails, as it would in a later batch.
            preloadAscending(
                    sorted,
                    0,
                    sorted.size(),
                    initializer == null ? null : row -> initializer.test(section.sourceOf(row)));
        } finally {
            section.clear();
        }
    }

    private void preloadAscending(RowList rows, int from, int to, @Nullable IntPredicate initializer) {
        askedTo = from;
        writer.begin(rows, from, to).onlyIf(entryCondition(rows, initializer));
        writer.insertDataRows(partition, from, to); // All rows, a page at a time. No reader can find them yet.
        try {
            writer.invokeAll(partition, from, to); // Their entries, a leaf at a time, asking the condition about each.
        } finally {
            writer.rollBack(partition, from, to); // The rows that got no entry.
            writer.record(partition, from, to);
            rowsRolledBack += to - from - writer.changes();
            writer.end();
        }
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

    /** Applies puts and removals in their order. The journal gets them all at once, with the position that they have led to. */
    void applyInOrder(RowList rows, int from, int to, long newPosition) {
        long reached = partition.position();
        writer.begin(rows, from, to).onlyIf(unlessWrittenByHost(rows));
        try {
            for (int start = from, end; start < to; start = end) {
                end = partition.table().order().endOfAscendingRun(rows, start, to);
                writer.write(partition, start, end);
            }
            reached = newPosition;
        } finally {
            writer.record(partition, from, to, reached);
            writer.end();
        }
    }

    /** Makes each key that the host wrote what it is in {@code source}. */
    void copyLocalWrites(PartitionData source) {
        localKeys.forEachRowIn(source, row -> write(row, null));
    }

    /** Removes the host's rows that the source no longer has, provided that their digests add up to this. */
    void removeLapsedRows(KeyedHash hash, long wantedDigest) {
        PartitionData data = partition.holding().data();
        long[] digest = {0};
        localKeys.forEachLapsedRowIn(data, row -> digest[0] += hash.ofRow(row, 0));
        if (digest[0] == wantedDigest) {
            RowBuffer removal = new RowBuffer();
            localKeys.forEachLapsedRowIn(data, row -> {
                removal.clear();
                removal.addRemoval(row, 0);
                write(removal, null);
            });
        }
    }

    /** Removes every row but the host's. The caller has the exclusive lock. */
    void removeSupplied() {
        if (partition.size() == 0) {
            return;
        }
        if (localKeys.isEmpty()) {
            partition.clearRows();
        } else {
            KeyReader.forEachSlice(partition.holding().data().index, keys -> write(keys, unlessWrittenByHost(keys)));
        }
    }

    /** Tells the journal of rows that the host wrote while it ignored the partition. */
    void recordRowsInPlace() {
        if (partition.isJournaled() && partition.size() > 0) {
            PartitionData data = partition.holding().data();
            new KeptRows().read(partition, data, rows -> partition.journal().changed(rows, partition.position()));
        }
    }

    private void write(RowList rows, @Nullable Condition condition) {
        writer.begin(rows, 0, rows.size()).onlyIf(condition);
        try {
            writer.write(partition, 0, rows.size());
        } finally {
            writer.record(partition, 0, rows.size());
            writer.end();
        }
    }

    private Condition entryCondition(RowList rows, @Nullable IntPredicate initializer) {
        if (initializer == null && localKeys.isEmpty()) {
            return Condition.IF_ABSENT;
        }
        return (row, current, expired) -> current == Link.NONE
                && !localKeys.contains(rows, row)
                && (initializer == null || initialize(initializer, row));
    }

    private @Nullable Condition unlessWrittenByHost(RowList rows) {
        return localKeys.isEmpty() ? null : (row, current, expired) -> !localKeys.contains(rows, row);
    }

    /** A row that comes again was admitted, and then had to wait for a page. */
    private boolean initialize(IntPredicate initializer, int row) {
        if (row < askedTo) {
            return true;
        }
        askedTo = row + 1;
        try (var inside = Closures.enter(partition.table().pool())) {
            boolean admitted = initializer.test(row);
            hasRefusedRows |= !admitted;
            return admitted;
        }
    }
}
