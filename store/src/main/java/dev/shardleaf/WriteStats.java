package dev.shardleaf;

import dev.shardleaf.internal.WriteFigures;

/**
 * The memory that a batch or a loader holds for its own work: its rows, what it needs to sort and link them, and pages
 * that it has reserved and not yet filled. Working buffers of a fixed size, which are some tens of KiB, are not
 * counted. Immutable.
 */
public sealed interface WriteStats permits WriteFigures {
    /** Returns the bytes held now. No page is held between two writes. */
    long currentBytes();

    /** Returns the most bytes that were ever held at once, or a little more. */
    long peakBytes();
}
