package dev.shardleaf;

import dev.shardleaf.internal.TypedSnapshot;

/**
 * Every table of a store as it was at one moment. It never changes, whatever is written, loaded, cleared or dropped
 * later, and rows do not expire in it. Thread-safe.
 *
 * <p>Opening one copies nothing, but from then on writers keep the old versions of what they change, so close it soon.
 * Its cursors end with it.
 */
public sealed interface Snapshot extends ReadView, AutoCloseable permits TypedSnapshot {
    /** Frees the old versions that no other snapshot needs. Closing again does nothing. */
    @Override
    void close();
}
