package dev.shardleaf.core.internal.index;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;

/**
 * Does compaction's work in one index. It only tries locks, and skips what is busy, so it may run on a thread that is in the
 * middle of a write to the same index. One thread at a time.
 */
public interface IndexCompactor {
    /**
     * Gives a key the link that {@code move} returns for its present one. That runs with the entry latched, so it may free
     * the old row, and must allocate no page. Returns false, without waiting and without calling it, if the key has another
     * link or a writer is at its entry.
     */
    boolean tryRelink(byte[] key, int offset, int length, long link, LongUnaryOperator move);

    /** Returns the lock under which writers change the index's shape. While any has it, {@link #pack} does nothing. */
    ReentrantLock shapeLock();

    /** Merges sparse pages, allocating none, and returns how many that freed. */
    int pack();

    /** Moves the pages that are {@linkplain PagePool#isDraining draining}. It is never called in the middle of a write. */
    void drain();
}
