/** Stores rows in page memory and hands out links to them, for those who build their own node. */
@NullMarked
package dev.shardleaf.freelist;

import org.jspecify.annotations.NullMarked;
