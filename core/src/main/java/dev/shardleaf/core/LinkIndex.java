package dev.shardleaf.core;

import dev.shardleaf.core.internal.standalone.StandaloneIndex;

/** A {@code BPlusTree} or a {@code HashIndex}, as a free list takes it to look rows up by key and to move them. */
public interface LinkIndex {
    /** Returns what a free list reaches the index through. A class that wraps an index returns that one's. */
    Handle handle();

    /** Stands for one index, and has nothing to call. */
    sealed interface Handle permits StandaloneIndex {}
}
