/** The hash index as a building block: {@link dev.shardleaf.hashindex.HashIndex}. */
@NullMarked
package dev.shardleaf.hashindex;

import org.jspecify.annotations.NullMarked;
