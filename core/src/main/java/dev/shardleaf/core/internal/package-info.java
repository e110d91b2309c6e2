/**
 * Raw memory, page ownership, latches and the row encoding. Not an API: nothing here checks its arguments, and a page
 * may be touched only from inside one of its pool's gates.
 *
 * <p>A {@code page} is an address and a {@code pageId} is a number; only numbers are stored in pages. Lock order: page
 * latches, an owner's monitor, the pool's monitor.
 */
@NullMarked
package dev.shardleaf.core.internal;

import org.jspecify.annotations.NullMarked;
