package dev.shardleaf.internal.read;

import dev.shardleaf.core.internal.row.RowList;

/** Rows, one after another. The current one is valid until the next call. One thread at a time. */
public interface RowStream {
    /** Moves to the next row, or returns false if there is none. */
    boolean next();

    RowList rows();

    /** Returns the current row's position in {@link #rows()}. */
    int row();

    /** Throws if what is being read has been closed. */
    void checkOpen();
}
