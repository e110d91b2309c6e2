package dev.shardleaf;

import java.util.Map;

/**
 * The statistics that both a store and a table have. Immutable. Taking them reads no page and blocks no writer, so
 * while writes run, the figures may be from slightly different moments. Counts start at 0 when the store is opened, and
 * only grow.
 */
public sealed interface Stats permits StoreStats, TableStats {
    /** Returns the bytes of the pages in use. */
    long usedBytes();

    /** Returns the number of pages in use, for every kind. */
    Map<PageKind, Long> pages();

    /**
     * Returns how many keys a table's {@code get}, {@code getWithDeadline} and {@code getAll} have found.
     * {@code containsKey}, scans, closures, snapshots and transfers count as neither hits nor misses.
     */
    long hits();

    /** Returns how many keys they have not found. */
    long misses();

    /** Returns how many rows have been removed because their deadlines had passed. */
    long expirations();

    /** Returns how many rows were evicted to make room. */
    long evictions();

    /** Returns how many rows transfers have copied here, those rolled back included. */
    long rowsReceived();

    /** Returns how many received rows were discarded, because a local write came first or your program refused them. */
    long rowsRolledBack();
}
