/** An unordered index from byte keys to links, for those who build their own node. */
@NullMarked
package dev.shardleaf.hashindex;

import org.jspecify.annotations.NullMarked;
