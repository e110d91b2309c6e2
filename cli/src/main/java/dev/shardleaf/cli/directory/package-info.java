/** The commands that read a store's directory, copy it, or fill it from another node. Only {@code pull} changes one. */
@NullMarked
package dev.shardleaf.cli.directory;

import org.jspecify.annotations.NullMarked;
