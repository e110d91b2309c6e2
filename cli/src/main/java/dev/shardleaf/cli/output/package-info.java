/**
 * Writes rows to a file as CSV or JSON Lines. The file appears whole or not at all.
 */
@NullMarked
package dev.shardleaf.cli.output;

import org.jspecify.annotations.NullMarked;
