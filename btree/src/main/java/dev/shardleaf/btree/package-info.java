/** An ordered index from byte keys to links, for those who build their own node. */
@NullMarked
package dev.shardleaf.btree;

import org.jspecify.annotations.NullMarked;
