/**
 * Where rows come from: a CSV file or a generator. Every fault in a file is found here, and reported with its line.
 */
@NullMarked
package dev.shardleaf.cli.input;

import org.jspecify.annotations.NullMarked;
