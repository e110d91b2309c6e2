package dev.shardleaf;

import dev.shardleaf.internal.stats.StoreFigures;
import java.time.Duration;

/** A store's figures. Its counts include those of dropped tables. Without a directory, those about files are 0. */
public sealed interface StoreStats extends Stats permits StoreFigures {
    /**
     * Returns the bytes of the pages in use, including those of snapshots and of unfinished bulk loads and transfers.
     */
    @Override
    long usedBytes();

    /**
     * Returns the bytes taken from the operating system, which never exceed the cap. A store that is growing fast
     * prepares one more chunk of memory ahead, for up to a second. That chunk is within the cap too, but is not counted
     * here.
     */
    long reservedBytes();

    /** Returns the cap, in whole pages. */
    long maxBytes();

    /** Returns the bytes in a page. */
    int pageSize();

    /** Returns about how long the expired row that has waited longest for its removal has waited, or zero. */
    Duration expiryLag();

    /** Returns the number of open snapshots, those of transactions included. */
    int openSnapshots();

    /** Returns the bytes of the pages that only open snapshots need, cleared and dropped rows included. */
    long oldVersionBytes();

    /** Returns how many snapshots have failed because their old versions could not be kept. */
    long snapshotFailures();

    /** Returns how many transactions have committed. */
    long commits();

    /** Returns how many commits were refused with a {@link ConflictException}. */
    long conflicts();

    /** Returns about the bytes of the store's files. */
    long diskBytes();

    /** Returns the bytes of log that opening the directory would replay. */
    long logBytes();

    /** Returns the bytes that have been written to the log. */
    long logBytesWritten();

    /** Returns how often a file has been synced. */
    long syncs();

    /** Returns the time that those syncs took together. */
    Duration syncTime();

    /** Returns how many checkpoints have been completed. */
    long checkpoints();

    /** Returns the time that those checkpoints took together. */
    Duration checkpointTime();

    /** Returns how many checkpoints have failed, or were not begun for lack of room on the disk. */
    long checkpointFailures();

    /** Returns whether a failure of the disk has made the store refuse every write until it is opened again. */
    boolean writesStopped();
}
