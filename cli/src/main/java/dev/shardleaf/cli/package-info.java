/**
 * The {@code shardleaf} command: its options, the steps of each subcommand, and their results. Nothing in this package
 * or below it is an API; classes are public only so that these packages can reach each other.
 */
@NullMarked
package dev.shardleaf.cli;

import org.jspecify.annotations.NullMarked;
