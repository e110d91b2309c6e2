package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.core.internal.row.SortedRows;

/** A range of supplied rows in the order of the index here, without a copy of their bytes. Reusable, for one thread at a time. */
final class SortedSection {
    private final RowSelection range = new RowSelection();
    private final SortedRows sorted = new SortedRows();

    /** Returns the first row of each key, ascending. */
    RowList sort(RowList rows, int from, int to, KeyOrder order) {
        range.reset(rows);
        for (int row = from; row < to; row++) {
            range.add(rows, row);
        }
        sorted.sort(range, null, order);
        sorted.preferFirstRows();
        return sorted.distinct();
    }

    /** Returns where a sorted row stands among the supplied ones. */
    int sourceOf(int row) {
        return range.position(sorted.position(row, 0));
    }

    /** Lets go of the rows. */
    void clear() {
        range.clear();
        sorted.clear();
    }
}
