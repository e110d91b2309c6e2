/**
 * Reads CSV and JSON Lines, on many threads. Knows nothing of stores or nodes.
 *
 * <p>{@code Source} makes the input text, and {@code Sniffer} decides from its start how it is laid out. One thread at a
 * time then has {@code Cutter} take a block of whole records, whose first line is known, and parses it with FastCSV or
 * Jackson while others cut. So nothing depends on where the cuts fall, and of several faults the one on the earliest
 * line is reported.
 */
@NullMarked
package dev.shardleaf.cli.input;

import org.jspecify.annotations.NullMarked;
