package dev.shardleaf.durability.internal;

/** The last file of a log, and its length. */
record LogEnd(long file, long bytes) {}
