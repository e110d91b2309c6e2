/** Which of two copies of a partition has the newer history, and which writes a history has left behind. */
@NullMarked
package dev.shardleaf.internal.lineage;

import org.jspecify.annotations.NullMarked;
