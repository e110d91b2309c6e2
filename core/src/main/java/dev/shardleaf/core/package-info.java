/**
 * The building blocks that a free list and an index share: memory to take pages from, and batches of rows.
 *
 * <p>These rules hold for them, and for the structures built on them. No misuse crashes the JVM, and no wait is
 * interruptible. A bad argument throws {@link java.lang.IllegalArgumentException}, null throws
 * {@link java.lang.NullPointerException}, and use after close throws {@link java.lang.IllegalStateException}. Closing a
 * structure frees its pages for the others on the same memory.
 *
 * <p>An index's closure runs while a lock is held. A call that could wait for that lock therefore throws
 * {@link java.lang.IllegalStateException} from inside a closure: writing to an index on the same memory, compacting,
 * verifying or closing.
 */
@NullMarked
package dev.shardleaf.core;

import org.jspecify.annotations.NullMarked;
