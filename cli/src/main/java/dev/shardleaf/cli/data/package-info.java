/**
 * Rows as the command stores them, and how they map to columns of text. Input, output and nodes meet only here.
 */
@NullMarked
package dev.shardleaf.cli.data;

import org.jspecify.annotations.NullMarked;
