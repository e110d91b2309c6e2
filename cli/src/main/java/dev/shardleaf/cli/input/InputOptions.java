package dev.shardleaf.cli.input;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about a file. Null stands for what was left unsaid.
 *
 * @param keyColumn a name from the header, or a number from 1
 * @param quotes whether a quote at the start of a CSV field encloses the field
 * @param skipLines how many lines come before the header, or before the first row if there is none
 * @param columns the members of the objects in JSON Lines
 */
public record InputOptions(
        String keyColumn,
        boolean hasHeader,
        @Nullable Boolean quotes,
        @Nullable Format format,
        @Nullable Character delimiter,
        @Nullable Charset encoding,
        @Nullable Integer skipLines,
        @Nullable List<String> columns) {

    /** What kind of text a file holds. */
    public enum Format {
        CSV,
        TSV,
        JSONL
    }
}
