/**
 * What the suites share: options, generated data, fresh JVMs, statistics and tables. Knows no contender. Tables go to
 * standard output and progress to standard error.
 */
@NullMarked
package dev.shardleaf.bench.harness;

import org.jspecify.annotations.NullMarked;
