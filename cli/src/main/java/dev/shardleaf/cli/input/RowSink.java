package dev.shardleaf.cli.input;

import dev.shardleaf.core.internal.row.RowBuffer;

/** Where one thread's rows go. */
public interface RowSink {
    int maxKeyBytes();

    /** Returns the buffer that rows are appended to, which is always the same. */
    RowBuffer rows();

    /** Takes the row that was just appended. */
    void take(long line);
}
