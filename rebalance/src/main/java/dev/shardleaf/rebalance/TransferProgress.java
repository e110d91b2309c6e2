package dev.shardleaf.rebalance;

import java.time.Duration;
import java.util.Optional;

/**
 * What a transfer had done at one moment. Immutable. A partition that restarts has its rows counted again. Later
 * versions may add methods, so do not implement it.
 */
public interface TransferProgress {
    /** Returns the rows that the supplier's scans have delivered, those rolled back included. */
    long rows();

    /** Returns what {@link #rows} should come to. Writes on the supplier make it an estimate. */
    long expectedRows();

    /** Returns the bytes of the keys and values in {@link #rows}. */
    long payloadBytes();

    /** Returns the rows that were written to pages and freed again, because they did not get their entries. */
    long rowsRolledBack();

    /** Returns the puts, removals, range removals and clears that came behind the scans. */
    long changes();

    /** Returns the partitions in the transfer. Those of several tables that have one number count once. */
    int partitions();

    /** Returns the partitions that have become {@code BACKUP} or {@code OWNING}. */
    int partitionsDone();

    /** Returns how often a new connection went on from the last frame that was applied. */
    int resumes();

    /** Returns how often the unfinished partitions had to start over. */
    int restarts();

    /** Returns the time since the first demand. It stops when the last partition is done, or handed off. */
    Duration elapsed();

    /** Returns how long the remaining rows should take at the speed so far; empty before any row, and on failure. */
    Optional<Duration> timeLeft();
}
