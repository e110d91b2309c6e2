package dev.shardleaf;

import dev.shardleaf.internal.MemoryFigures;

/** A store's memory at one moment. */
public sealed interface StoreStats permits MemoryFigures {
    /** Returns the bytes of the pages in use, for rows and indexes. */
    long usedBytes();

    /** Returns the bytes taken from the system, which never pass the cap. */
    long reservedBytes();

    /** Returns about the bytes of the store's files, or 0 without a directory. */
    long diskBytes();

    /** Returns the bytes of log that opening the directory would replay, or 0 without one. */
    long logBytes();
}
