package dev.shardleaf.bench.blocks;

import org.jspecify.annotations.Nullable;

/** A contender's free list and tree. A batch goes through the three steps in order, and only the last two are timed. */
public interface Blocks {
    /** Builds the batch in the contender's own form. The keys ascend, and exceed all before them. */
    void prepare(long firstKey, byte[][] values) throws Exception;

    void insertRows() throws Exception;

    void indexRows() throws Exception;

    /** Returns the value that the tree leads to. */
    byte @Nullable [] find(long key) throws Exception;
}
