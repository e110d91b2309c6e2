/**
 * Raw off-heap memory, through {@code Unsafe} or {@code MemorySegment}. Nothing here checks an address.
 */
@NullMarked
package dev.shardleaf.core.internal.memory;

import org.jspecify.annotations.NullMarked;
