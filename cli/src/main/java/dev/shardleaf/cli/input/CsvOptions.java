package dev.shardleaf.cli.input;

import org.jspecify.annotations.Nullable;

/**
 * What the user said about a file.
 *
 * @param keyColumn a name from the header, or a number from 1
 * @param delimiter null if the user named none, so that a comma is only our assumption
 */
public record CsvOptions(
        String keyColumn, boolean hasHeader, @Nullable Character delimiter) {}
