/**
 * Writes rows as CSV or JSON Lines. A file appears whole or not at all.
 */
@NullMarked
package dev.shardleaf.cli.output;

import org.jspecify.annotations.NullMarked;
