package dev.shardleaf.internal.partition;

/**
 * How many rows the callers of a table's scans take. One who pages through a table takes as many each time, and can then be given them in one
 * read. Any value is safe, so threads may race on it.
 */
public final class ScanHabit {
    private static final int MAX_ROWS = 256;

    private int lastRows;
    private int usualRows;

    /** Returns how many rows the last two scans took, or 0 if they differ or took many. */
    public int usualRows() {
        return usualRows;
    }

    /** Notes a scan that was closed before its end. */
    public void note(long rowsTaken) {
        int rows = rowsTaken <= MAX_ROWS ? (int) rowsTaken : 0;
        if (rows != usualRows || rows != lastRows) { // A steady habit writes nothing that other threads must fetch.
            usualRows = rows == lastRows ? rows : 0;
            lastRows = rows;
        }
    }
}
