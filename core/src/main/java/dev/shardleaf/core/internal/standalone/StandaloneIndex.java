package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.LinkIndex;
import dev.shardleaf.core.internal.index.Index;

/** What a cursor and a free list need of a public index: its gates, and the index whose links are the user's own. */
public record StandaloneIndex(Standalone standalone, Index index) implements LinkIndex.Handle {}
