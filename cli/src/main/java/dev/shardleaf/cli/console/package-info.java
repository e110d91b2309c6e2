/**
 * What the user reads: progress, failures, sizes and JSON. Knows nothing of stores, files or nodes.
 */
@NullMarked
package dev.shardleaf.cli.console;

import org.jspecify.annotations.NullMarked;
