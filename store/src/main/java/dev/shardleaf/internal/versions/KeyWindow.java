package dev.shardleaf.internal.versions;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;

/** The stretch of a scan that is being read: the keys of its range after one key, and up to and including another. */
public final class KeyWindow {
    private final KeyOrder order;
    private final KeyRange range;

    // Each holds one key, or is empty if the window reaches that end of the range.
    private final RowBuffer after = new RowBuffer();
    private final RowBuffer last = new RowBuffer();
    private long afterRank;
    private long lastRank;

    /** Starts with all of a range. In the order of a hash index, that must be every key, ascending. */
    public KeyWindow(KeyOrder order, KeyRange range) {
        this.order = order;
        this.range = range;
    }

    public boolean isDescending() {
        return range.isDescending();
    }

    /** Compares two keys in the order in which the scan meets them. */
    public int compare(RowList rows, int row, RowList other, int otherRow) {
        return range.isDescending()
                ? order.compare(other, otherRow, rows, row)
                : order.compare(rows, row, other, otherRow);
    }

    /** Returns a cursor from the window's start to the range's end. It may start with the key before the window. */
    public IndexCursor cursorFor(Index index) {
        IndexCursor cursor = !order.isHashed() ? range.copy(range.isDescending()) : index.cursor();
        if (after.size() > 0) {
            cursor.backTo(after, 0);
        }
        return cursor;
    }

    public boolean contains(RowList rows, int row) {
        if (!range.contains(rows, row)) {
            return false;
        }
        long rank = order.rank(rows, row);
        return (after.size() == 0 || isPast(rows, row, rank, after, afterRank))
                && (last.size() == 0 || !isPast(rows, row, rank, last, lastRank));
    }

    public boolean endsBefore(RowList rows, int row) {
        return last.size() > 0 && isPast(rows, row, order.rank(rows, row), last, lastRank);
    }

    private boolean isPast(RowList rows, int row, long rank, RowList edge, long edgeRank) {
        int sign = rank != edgeRank ? Long.compare(rank, edgeRank) : rows.compareKeys(row, edge, 0);
        return range.isDescending() ? sign < 0 : sign > 0;
    }

    public void endAt(RowList rows, int row) {
        last.clear();
        last.addRemoval(rows, row);
        lastRank = order.rank(last, 0);
    }

    /** Moves on to all the rest of the range, or returns false if the window reached its end. */
    public boolean advance() {
        if (last.size() == 0) {
            return false;
        }
        after.clear();
        after.add(last, 0);
        afterRank = lastRank;
        last.clear();
        return true;
    }
}
