/** Which of two copies of a partition has the newer history. */
@NullMarked
package dev.shardleaf.internal.lineage;

import org.jspecify.annotations.NullMarked;
