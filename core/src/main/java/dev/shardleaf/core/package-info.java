/**
 * The building blocks that a free list and an index share: memory to take pages from, and batches of rows.
 *
 * <p>For these, and for the structures on them: no misuse crashes the JVM, and no wait is interruptible. A bad argument
 * gets {@link java.lang.IllegalArgumentException}, null gets {@link java.lang.NullPointerException}, and use after
 * close gets {@link java.lang.IllegalStateException}. So does a call from inside a closure that
 * could wait for it: a write to an index, a compaction, a check or a close.
 */
@NullMarked
package dev.shardleaf.core;

import org.jspecify.annotations.NullMarked;
