/** The demander's work on one supply message, as a batch and row by row, under JMH. */
@NullMarked
package dev.shardleaf.bench.demander;

import org.jspecify.annotations.NullMarked;
