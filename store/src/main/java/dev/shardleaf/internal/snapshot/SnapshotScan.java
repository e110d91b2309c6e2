package dev.shardleaf.internal.snapshot;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.RowStream;
import dev.shardleaf.internal.versions.History;
import dev.shardleaf.internal.versions.KeyWindow;

/**
 * Scans a table as a snapshot saw it, a window of keys at a time. It reads the current rows first, and then which keys of the
 * window have changed, so none can slip through between the two. Only those keys are looked up. It holds nothing between calls.
 */
public final class SnapshotScan implements RowStream {
    private static final int FIRST_ROWS = 16;
    private static final int MAX_ROWS = 1024;

    private final OpenSnapshot snapshot;
    private final RawTable table;
    private final KeyWindow window;
    private final CurrentRows source;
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

    private final RowBuffer lookedUp = new RowBuffer();
    private RowList rows = current;
    private int row;

    public SnapshotScan(OpenSnapshot snapshot, RawTable table, KeyRange range) {
        this.snapshot = snapshot;
        this.table = table;
        this.window = new KeyWindow(table.order(), range);
        this.source = new CurrentRows(snapshot, table, window);
    }

    @Override
    public boolean next() {
        checkOpen();
        while (true) {
            if (nextCurrent < currentEnd || changedLeft > 0) {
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
    public RowList rows() {
        return rows;
    }

    @Override
    public int row() {
        return row;
    }

    @Override
    public void checkOpen() {
        snapshot.checkOpen();
    }

    /** Moves to the window's next key, and returns whether the snapshot has it. */
    private boolean step() {
        if (changedLeft > 0) {
            RowList keys = changed.distinct();
            int key = window.isDescending() ? changedLeft - 1 : keys.size() - changedLeft;
            int order = nextCurrent == currentEnd ? -1 : window.compare(keys, key, current, nextCurrent);
            if (order <= 0) {
                changedLeft--;
                nextCurrent += order == 0 ? 1 : 0;
                return snapshot.canRead(table, keys, key) && lookUp(keys, key); // Partitions share their histories.
            }
        }
        rows = current;
        row = nextCurrent++;
        return current.isRemoval(row) ? lookUp(current, row) : snapshot.shows(current, row);
    }

    private boolean lookUp(RowList keys, int key) {
        try (ViewReader reader = ViewReader.borrow()) {
            reader.keys().addRemoval(keys, key);
            reader.find(snapshot, table);
            if (reader.foundRow(0) == ViewReader.ABSENT) {
                return false;
            }
            lookedUp.clear();
            lookedUp.add(reader.found(), reader.foundRow(0));
            rows = lookedUp;
            row = 0;
            return true;
        }
    }

    private void readWindow() {
        current.removeIf(position -> position < currentEnd);
        changedKeys.clear();
        table.pool().readGate().enter();
        try (ViewReader reader = ViewReader.borrow()) {
            if (source.fill(current, rowsToRead)) {
                window.endAt(current, current.size() - 1);
            }
            for (History history : source.historiesSince(snapshot.viewpoint())) {
                reader.histories.collectKeys(snapshot.viewpoint(), history, window, changedKeys);
            }
        } finally {
            table.pool().readGate().leave();
        }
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
}
