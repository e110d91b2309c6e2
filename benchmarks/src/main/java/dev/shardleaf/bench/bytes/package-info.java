/** The off-heap stores behind one interface, for suites whose keys are strings. */
@NullMarked
package dev.shardleaf.bench.bytes;

import org.jspecify.annotations.NullMarked;
