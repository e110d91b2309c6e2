package dev.shardleaf.durability.internal;

import java.util.List;

/**
 * A point in the log between two frames, and the runs that a recovery would need at that point. No byte before it ever
 * changes.
 */
record Cut(long file, long offset, List<StoredRun> runs) {}
