package dev.shardleaf.internal.meters;

/** What a table's {@link Meters} count. */
public enum Count {
    HITS,
    MISSES,
    EXPIRATIONS,
    EVICTIONS,
    ROWS_RECEIVED,
    ROWS_ROLLED_BACK
}
