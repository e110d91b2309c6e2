/**
 * Pages under one cap. A {@link PagePool} has them all, and a {@link PageOwner} those of one partition. A page has a {@link Latch} for its
 * bytes and a {@link Reservation} for its writers, and may be touched only from inside one of its pool's gates.
 *
 * <p>A {@code page} is an address and a {@code pageId} is a number; only numbers are stored in pages.
 */
@NullMarked
package dev.shardleaf.core.internal.page;

import org.jspecify.annotations.NullMarked;
