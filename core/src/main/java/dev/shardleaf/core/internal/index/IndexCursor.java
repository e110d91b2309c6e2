package dev.shardleaf.core.internal.index;

import dev.shardleaf.core.internal.row.RowList;

/** The keys that a scan has yet to visit. It holds nothing of an index, so it may be kept or abandoned at will. */
public interface IndexCursor {
    /** Returns whether no key is left. */
    boolean isEmpty();

    /** Leaves no key. */
    void exhaust();

    /** Returns whether a row's key lies behind the cursor of an ascending scan. */
    boolean hasPassed(RowList rows, int row);

    /** Takes the scan to a key of its range, which it will visit next. */
    void backTo(RowList rows, int row);
}
