package dev.shardleaf.cli.data;

import org.jspecify.annotations.Nullable;

/** Rows to load. No key comes twice, and every row is small enough for a table. */
public interface RowSource extends AutoCloseable {
    /** Says what the rows are, to follow the word "Loading". */
    String description();

    Layout layout();

    /** Returns how many rows there are, or 0 if only reading them will tell. */
    long expectedRows();

    /** Returns the next row, or null after the last. */
    @Nullable
    KeyValue next();

    @Override
    void close();
}
