/** Loads files of keys into a hash table, twice into the same one, beside Kuzu's {@code COPY}. */
@NullMarked
package dev.shardleaf.bench.fileload;

import org.jspecify.annotations.NullMarked;
