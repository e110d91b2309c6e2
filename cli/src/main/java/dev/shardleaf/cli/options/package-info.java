/** Reads and checks the values of options that several commands have. */
@NullMarked
package dev.shardleaf.cli.options;

import org.jspecify.annotations.NullMarked;
