package dev.shardleaf.internal.snapshot;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.MergedScan;
import dev.shardleaf.internal.read.ReadScope;
import dev.shardleaf.internal.read.RowStream;
import dev.shardleaf.internal.versions.History;
import dev.shardleaf.internal.versions.HistoryReader;
import dev.shardleaf.internal.versions.KeyWindow;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Scans a table as a snapshot saw it, a window of keys at a time. For each window it copies the current rows, and then asks the
 * histories which keys have changed since the snapshot. A writer saves its old version before it changes the row, so every change
 * that the copy shows is in that list. Changed keys are looked up one by one, and all other rows are returned as they were copied.
 * A transaction's own writes, as they were when the scan began, hide both.
 */
public final class SnapshotScan extends RowStream {
    private static final int FIRST_ROWS = 16;
    private static final int MAX_ROWS = 1024;
    private static final int MAX_BYTES = 64 << 10;

    private final OpenSnapshot snapshot;
    private final RawTable table;
    private final KeyWindow window;
    private final List<LocalPartition> partitions;
    private final MergedScan stored;
    private int rowsToRead = FIRST_ROWS;
    private boolean started;

    /** Current rows. Those from {@link #currentEnd} on lie past the window, and wait for the next. */
    private final RowBuffer current = new RowBuffer();

    private int nextCurrent;
    private int currentEnd;

    /** The window's changed keys, in ascending order. */
    private final RowBuffer changedKeys = new RowBuffer();

    private final SortedRows changed = new SortedRows();
    private int changedLeft;

    /** The transaction's writes in the rest of the range. */
    private final SortedWrites.Scan written;

    private final RowBuffer copy = new RowBuffer();

    public SnapshotScan(OpenSnapshot snapshot, RawTable table, KeyRange range, @Nullable WriteSet writes) {
        this.snapshot = snapshot;
        this.table = table;
        this.window = new KeyWindow(table.order(), range);
        this.partitions = table.usedPartitions(range); // One that has never been used was empty.
        partitions.removeIf(partition -> !snapshot.canRead(partition));
        this.stored = new MergedScan(partitions, table.order(), range, snapshot, 0);
        this.written = writes == null ? SortedWrites.NONE : writes.scan(range, table.order());
    }

    @Override
    public boolean next() {
        checkOpen();
        while (true) {
            if (nextCurrent < currentEnd || changedLeft > 0 || windowHasWrites()) {
                if (step()) {
                    return true;
                }
            } else if (!started || window.advance()) {
                started = true;
                readWindow();
            } else {
                return false;
            }
        }
    }

    @Override
    public void checkOpen() {
        snapshot.checkOpen();
    }

    /** Moves to the window's next key, and returns whether it has a row. */
    private boolean step() {
        RowList keys = changed.distinct();
        int key = window.isDescending() ? changedLeft - 1 : keys.size() - changedLeft;
        if (windowHasWrites()) {
            int order = changedLeft == 0 ? -1 : window.compare(written.rows(), written.row(), keys, key);
            if (order <= 0 && overtakesCurrent(written.rows(), written.row())) {
                changedLeft -= order == 0 ? 1 : 0;
                moveToCopy(written.rows(), written.row()); // A later write may move the transaction's rows.
                written.advance();
                return snapshot.shows(copy, 0);
            }
        }
        if (changedLeft > 0 && overtakesCurrent(keys, key)) {
            changedLeft--;
            // Partitions share histories, so the key may be of one that the scan leaves out.
            return snapshot.canRead(table.partition(table.partitionOf(keys, key))) && lookUp(keys, key);
        }
        int row = nextCurrent++;
        moveTo(current, row);
        return current.isRemoval(row) ? lookUp(current, row) : snapshot.shows(current, row);
    }

    /** Returns whether a key comes no later than the next current row, and passes over that row if it is the key's. */
    private boolean overtakesCurrent(RowList keys, int key) {
        int order = nextCurrent == currentEnd ? -1 : window.compare(keys, key, current, nextCurrent);
        nextCurrent += order == 0 ? 1 : 0;
        return order <= 0;
    }

    private boolean windowHasWrites() {
        return started && written.hasRow() && !window.endsBefore(written.rows(), written.row());
    }

    private void moveToCopy(RowList rows, int row) {
        copy.clear();
        copy.add(rows, row);
        moveTo(copy, 0);
    }

    private boolean lookUp(RowList keys, int key) {
        try (ReadScope scope = ReadScope.borrow(snapshot)) {
            scope.keys().addRemoval(keys, key);
            if (!scope.find(table, true)) {
                return false;
            }
            moveToCopy(scope.found(), 0);
            return true;
        }
    }

    private void readWindow() {
        current.removeIf(position -> position < currentEnd);
        if (stored.copyTo(current, rowsToRead, MAX_BYTES)) {
            window.endAt(current, current.size() - 1);
        }
        partitions.forEach(snapshot::checkComplete);
        collectChangedKeys();
        checkOpen();
        rowsToRead = Math.min(4 * rowsToRead, MAX_ROWS);
        nextCurrent = 0;
        currentEnd = current.size();
        while (currentEnd > 0 && window.endsBefore(current, currentEnd - 1)) {
            currentEnd--;
        }
        changedKeys.removeIf(key -> !window.contains(changedKeys, key));
        changed.sort(changedKeys, null, table.order());
        changedLeft = changed.distinct().size();
    }

    private void collectChangedKeys() {
        Set<History> histories = new HashSet<>();
        for (LocalPartition partition : partitions) {
            History history = snapshot.rowsOf(partition).historySince(snapshot.viewpoint);
            if (history != null) {
                histories.add(history);
            }
        }
        changedKeys.clear();
        table.pool().readGate().enter();
        try (HistoryReader reader = HistoryReader.borrow()) {
            histories.forEach(history -> reader.collectKeys(snapshot.viewpoint, history, window, changedKeys));
        } finally {
            table.pool().readGate().leave();
        }
    }
}
