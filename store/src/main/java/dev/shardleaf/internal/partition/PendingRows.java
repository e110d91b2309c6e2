package dev.shardleaf.internal.partition;

/** Rows on their way into a table, on pages that no partition owns yet. Callers are inside the write gate, or have shut it. */
public interface PendingRows {
    /** Checks the pages, and returns their number. */
    long verify();

    /** Frees the pages, because the table was dropped. */
    void release();
}
