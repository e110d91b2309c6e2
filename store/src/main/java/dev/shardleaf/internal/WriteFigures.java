package dev.shardleaf.internal;

import dev.shardleaf.WriteStats;

/** The {@link WriteStats} of one moment. */
public record WriteFigures(long currentBytes, long peakBytes) implements WriteStats {}
