/**
 * Puts data into tables: a file's rows by a bulk load, and generated ones for a rebalance.
 */
@NullMarked
package dev.shardleaf.cli.load;

import org.jspecify.annotations.NullMarked;
