/**
 * Raw off-heap memory. Nothing here checks an address. JDK 17 to 21 reach the memory through {@code Unsafe}, and later
 * JDKs through {@code MemorySegment}, so that none needs a flag or prints a warning. The segment calls are compiled
 * against stubs, so any JDK can build the whole jar.
 *
 * <p>Unless the host has enabled native access, each access must find and check its chunk's segment, and the JIT
 * compiler does not share that work between accesses. So a search of a node, or a series of prefetches, finds the
 * segment once with {@code Memory.baseOf}. Viewing pages as {@code ByteBuffer}s is slower still.
 */
@NullMarked
package dev.shardleaf.core.internal.memory;

import org.jspecify.annotations.NullMarked;
