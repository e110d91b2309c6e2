/** A table's everyday calls beside those of its peers, for each shape of key. JMH times them. */
@NullMarked
package dev.shardleaf.bench.calls;

import org.jspecify.annotations.NullMarked;
