package dev.shardleaf.durability.internal;

import java.util.List;

/** A point of the log between two frames, and the runs that count there. No byte before it changes any more. */
record Cut(long file, long offset, List<StoredRun> runs) {}
