/**
 * A store's tables by name. {@link Catalog} creates, drops, verifies and closes them. It also creates what they share:
 * the pages, the list of snapshots, and the {@code Room} that frees pages. It knows the disk only as a {@code Journal}.
 */
@NullMarked
package dev.shardleaf.internal.catalog;

import org.jspecify.annotations.NullMarked;
