/** The same work on a table of ten times the size. */
@NullMarked
package dev.shardleaf.bench.scale;

import org.jspecify.annotations.NullMarked;
