package dev.shardleaf.internal.raw;

/** What a table's {@link Meters} count. */
public enum Count {
    HITS,
    MISSES,
    EXPIRATIONS,
    ROWS_RECEIVED,
    ROWS_ROLLED_BACK
}
