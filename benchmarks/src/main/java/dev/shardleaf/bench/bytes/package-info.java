/** Shardleaf and its peers behind one interface, with keys and values of bytes. */
@NullMarked
package dev.shardleaf.bench.bytes;

import org.jspecify.annotations.NullMarked;
