package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;

/** Rows, one after another. The current one is valid until the next call. One thread at a time. */
public abstract class RowStream {
    private static final RowList NO_ROWS = new RowBuffer();

    private RowList rows = NO_ROWS;
    private int row;

    /** Moves to the next row, or returns false if there is none. */
    public abstract boolean next();

    /** Throws if what is being read has been closed. */
    public abstract void checkOpen();

    /** Learns that no call will follow. Other scans may then have its buffer, unless the caller can still see that. */
    public void end(boolean isBufferLent) {}

    public final RowList rows() {
        return rows;
    }

    /** Returns the current row's position in {@link #rows()}. */
    public final int row() {
        return row;
    }

    protected final void moveTo(RowList list, int position) {
        rows = list;
        row = position;
    }
}
