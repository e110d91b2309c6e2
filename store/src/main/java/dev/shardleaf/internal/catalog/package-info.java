/**
 * A store's tables by name. {@code Catalog} creates what they share (the pages, the snapshots and the room), and creates, drops,
 * verifies and closes them. It knows the disk only as a {@code Journal}.
 */
@NullMarked
package dev.shardleaf.internal.catalog;

import org.jspecify.annotations.NullMarked;
