/** Keys from a column of the user's CSV file. */
@NullMarked
package dev.shardleaf.bench.strings;

import org.jspecify.annotations.NullMarked;
